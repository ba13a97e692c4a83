#pragma once

#include "trace/call.hpp"

/// The bytes that say what follows in a trace.
namespace retrace::grammar {

enum EventTag : std::uint8_t { kEnterTag, kLeaveTag };
enum DetailTag : std::uint8_t { kEndTag, kArgumentTag, kResultTag, kThreadTag, kBacktraceTag, kFlagsTag };
enum FrameTag : std::uint8_t { kFrameEndTag, kModuleTag, kFunctionTag, kFileTag, kLineTag, kOffsetTag };
enum ValueTag : std::uint8_t {
  kNullTag,
  kFalseTag,
  kTrueTag,
  kNegativeTag,
  kPositiveTag,
  kFloatTag,
  kDoubleTag,
  kStringTag,
  kBlobTag,
  kEnumerationTag,
  kBitmaskTag,
  kArrayTag,
  kStructureTag,
  kPointerTag,
  kTwoFormsTag,
  kWideStringTag,
};

inline void set_scalar(Value& value, Value::Kind kind, std::uint64_t bits, std::uint32_t size = 0) {
  value.kind = kind;
  value.size = size;
  value.bits = bits;
}

inline void set_real(Value& value, double real) {
  value.kind = Value::Kind::real;
  value.size = 0;
  value.real = real;
}

}  // namespace retrace::grammar
