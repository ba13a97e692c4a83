#pragma once

#include <optional>
#include <vector>

#include "cache/cache.hpp"
#include "machine/host_line.hpp"
#include "machine/running_helper.hpp"

namespace retrace {

/// Answers the requests of protocol/machine.hpp. The helper, the temporary files and the hold on cached files end with
/// it.
class MachineServices {
 public:
  /// Says Hello. `host` must outlive the object.
  explicit MachineServices(HostLine& host);
  MachineServices(const MachineServices&) = delete;
  MachineServices& operator=(const MachineServices&) = delete;
  ~MachineServices();

  void answer(Packet request);
  OutputPipe& helper_output() { return helper_output_; }

 private:
  Strings texts_for(const Message& request);
  fs::path temporary(const std::string& name);
  Strings keep_file(const machine::OfferFile& offer);
  void receive_file(const machine::OfferFile& offer, const fs::path& path);

  HostLine& host_;
  OutputPipe helper_output_;
  std::optional<TemporaryFolder> folder_;
  std::vector<CachedFile> files_;
  bool has_received_ = false;
  std::optional<RunningHelper> helper_;
};

}  // namespace retrace
