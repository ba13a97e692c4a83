#include "protocol/bisect_task.hpp"

#include "base/json.hpp"

namespace retrace {

RETRACE_JSON_FIELDS(Pass, first, last)
RETRACE_JSON_FIELDS(BisectStops, within, from, skip_to_pass, width, height, part)
RETRACE_JSON_FIELDS(RenderOutput, name, kind, is_window, type, width, height, channels, hash, hash_before, trouble)
RETRACE_JSON_FIELDS(BisectStop, pass, ends_pass, renders, outputs)
RETRACE_JSON_FIELDS(ShaderText, stage, program, source)
RETRACE_JSON_FIELDS(RenderFacts, call, function, summary, groups, frame, index, shaders, messages)

}  // namespace retrace
