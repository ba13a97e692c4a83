#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace retrace {

class Session;

/// An outside program that a replayer needs, as `retrace doctor` reports it.
struct Tool {
  std::string name;
  std::string purpose;            ///< Such as "replays .gfxr captures".
  std::optional<fs::path> found;  ///< Nothing where it is missing.
  std::string install_hint;       ///< Such as "install the package gfxreconstruct".
};

/// Replays one trace format. A fault is thrown as an Error.
///
/// A new format is one new file: formats/NAME_replayer.cpp defines `std::unique_ptr<Replayer> NAME_replayer()`, and
/// the build adds it to Replayers::built_in().
class Replayer {
 public:
  struct Traits {
    std::string name;              ///< As in a manifest's `replayer:`.
    std::string extension;         ///< With its dot.
    bool is_default = true;        ///< False where it runs only if it is asked for by name.
    bool sees_truncation = false;  ///< It refuses by itself to take the last frame of a file that is cut short.
    bool runs_in_worker = false;   ///< Else it is an outside tool, which cannot run on a remote.
  };

  virtual ~Replayer() = default;

  virtual Traits traits() const = 0;
  /// The call that ends the last frame. Nothing where take_pictures() finds it by itself when it is given no calls.
  virtual std::optional<CallNumber> last_frame(Session& session) const = 0;
  /// Puts the picture of each call into session.result().pictures; one that is missing fails the replay.
  /// The calls are sorted, and none is there twice.
  virtual void take_pictures(Session& session, const std::vector<CallNumber>& calls) const = 0;
  virtual std::vector<Tool> tools() const { return {}; }
};

/// The replayers that are known. It owns them.
class Replayers {
 public:
  static Replayers built_in();

  void add(std::unique_ptr<Replayer> replayer);
  /// The one of that name or, without a name, the one for the trace's extension. The Error lists the known ones.
  const Replayer& find(const fs::path& trace, const std::string& name = {}) const;
  /// The tools of all replayers, each once.
  std::vector<Tool> tools() const;

 private:
  std::vector<std::unique_ptr<Replayer>> replayers_;
};

}  // namespace retrace
