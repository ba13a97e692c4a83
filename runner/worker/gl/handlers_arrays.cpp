// The state of vertex arrays, as far as the replayer must know where their data lie.
#include "gl/handlers.hpp"

namespace retrace {
namespace {

void switch_array(Invocation& call, bool is_enabled) {
  ClientArrays& arrays = call.context.client_arrays;
  const bool is_generic = call.function.index_of("index") >= 0;
  const GLenum array = is_generic ? ArraySources::kGeneric : call.call[0].integer();
  const bool is_array = is_generic || (array >= GL_VERTEX_ARRAY && array <= GL_EDGE_FLAG_ARRAY) ||
                        array == GL_SECONDARY_COLOR_ARRAY || array == GL_FOG_COORD_ARRAY;
  if (is_array && call.context.features.is_compatibility())
    arrays.sources.enable(arrays.id_of(array, call["index"].integer()), is_enabled);
  call.run();
}

void give_array_element(Invocation& call) {
  const ClientArrays& arrays = call.context.client_arrays;
  const ArraySources::Source source = arrays.sources.source_of(arrays.vertex_array, call.call[0].integer());
  if (source == ArraySources::Source::none) {
    return call.warn_of_failure(
        "the trace lacks the vertex array, which apitrace does not record for this function, so the vertex was left "
        "out");
  }
  if (source == ArraySources::Source::recorded_memory && arrays.fresh.empty()) {
    call.warn_of_failure(
        "the trace has the vertex array only as an earlier draw saw it, since apitrace does not record it for this "
        "function");
  }
  call.run();
}

void push_client_state(Invocation& call) {
  call.context.client_arrays.push((call.call[0].integer() & GL_CLIENT_VERTEX_ARRAY_BIT) != 0);
  call.run();
}

void pop_client_state(Invocation& call) {
  call.context.client_arrays.pop();
  call.run();
  call.context.client_arrays.client_texture = get_integer(GL_CLIENT_ACTIVE_TEXTURE) - GL_TEXTURE0;
}

}  // namespace

void add_array_handlers(Handlers& handlers) {
  handlers.add({"glEnableClientState", "glEnableVertexAttribArray"},
               [](Invocation& call) { switch_array(call, true); });
  handlers.add({"glDisableClientState", "glDisableVertexAttribArray"},
               [](Invocation& call) { switch_array(call, false); });
  handlers.add({"glArrayElement"}, give_array_element);
  handlers.add({"glPushClientAttrib", "glPushClientAttribDefaultEXT"}, push_client_state);
  handlers.add({"glPopClientAttrib"}, pop_client_state);
  handlers.add({"glBindVertexArray"}, [](Invocation& call) {
    call.context.client_arrays.vertex_array = call.call[0].integer();
    call.context.client_arrays.fresh.clear();
    call.run();
  });
  handlers.add({"glDeleteVertexArrays"}, [](Invocation& call) {
    for (const Value& name : call.call[1].items()) {
      if (name.integer() != 0) call.context.client_arrays.sources.forget(name.integer());
    }
    call.run();
  });
  handlers.add({"glClientActiveTexture"}, [](Invocation& call) {
    call.context.client_arrays.client_texture = call.call[0].integer() - GL_TEXTURE0;
    call.run();
  });
}

}  // namespace retrace
