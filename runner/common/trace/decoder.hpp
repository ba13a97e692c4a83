#pragma once

#include <array>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "trace/arena.hpp"
#include "trace/byte_stream.hpp"
#include "trace/limits.hpp"
#include "trace/reader.hpp"
#include "trace/value_text.hpp"

namespace retrace {

/// apitrace's grammar: a header, then events that enter and leave calls. A signature is spelled out at its first use.
class TraceReader::Decoder {
 public:
  explicit Decoder(const fs::path& path);
  const Call* next();

 private:
  friend class TraceReader;
  friend class TraceWriter;

  /// A call from its entry until the caller is done with it, and the memory of its values. Used again and again.
  struct OpenCall {
    Call call;
    std::array<Value, trace_limits::kArguments> arguments;
    Arena memory;
    std::vector<Value*> borrowed;  ///< Blobs that point into the current chunk.
  };

  /// For each id that the file uses, 1 + the meaning that we gave it; 0 until it was spelled out.
  using IdTable = std::vector<std::uint32_t>;

  void read_header();
  const Call* read_events();
  const Call* end(bool in_mid_event);
  const Call* next_unreturned();
  void enter();
  const Call* leave();
  void read_details();
  void read_value(Value& value, std::size_t depth);
  void read_rare_value(Value& value, std::uint8_t type, std::size_t depth);
  void read_items(Value& value, Value::Kind kind, std::size_t count, std::size_t depth);
  void read_bytes(Value& value, Value::Kind kind, std::size_t size);
  void read_wide_string(Value& value);
  std::uint64_t read_integer();
  void skip_backtrace();

  std::uint32_t& read_id(IdTable& table);
  std::uint32_t define_function();
  std::uint32_t define_symbols(Value::Kind kind);
  std::uint32_t define_structure();
  std::string_view read_name();

  char* allocate(std::size_t bytes);
  void copy_borrowed_blobs();

  std::size_t within(std::uint64_t number, std::size_t limit, const char* what) const {
    if (number > limit) [[unlikely]]
      fail_over_limit(number, limit, what);
    return number;
  }
  [[noreturn]] void fail_over_limit(std::uint64_t number, std::size_t limit, const char* what) const;
  [[noreturn]] void fail_as_unknown(const char* what, std::uint64_t number) const;
  Place place() const;

  fs::path path_;
  ByteStream bytes_;
  int version_ = 0;
  std::uint64_t semantic_version_ = 0;  ///< Of the recording that this trace was made from.
  std::map<std::string, std::string> properties_;

  IdTable function_ids_, enumeration_ids_, bitmask_ids_, structure_ids_, frame_ids_;
  std::vector<std::unique_ptr<Signature>> functions_;
  std::vector<Symbols> symbols_;
  std::vector<std::vector<std::string_view>> structures_;  ///< The name of each, and then those of its members.
  Arena names_;
  std::size_t name_bytes_ = 0;

  std::deque<OpenCall> calls_;
  std::vector<OpenCall*> pending_;
  std::vector<OpenCall*> spare_;
  OpenCall* current_ = nullptr;   ///< The call that is being read.
  OpenCall* returned_ = nullptr;  ///< The call that the caller holds.
  CallNumber next_number_ = 0;
  bool ended_ = false;
  bool cut_ = false;
};

}  // namespace retrace
