#include "protocol/frame_task.hpp"

#include "base/json.hpp"

namespace retrace {

RETRACE_JSON_FIELDS(FrameChoice, call, frame)

}  // namespace retrace
