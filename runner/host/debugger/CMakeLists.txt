retrace_layer(debugger USES report LINKS Library::cpp-httplib)

retrace_embed(retrace_debugger frame_page_style web/page.css web/panels.css)
retrace_embed(retrace_debugger frame_page_script
  web/api.js web/words.js web/controls.js web/experimenter.js web/model.js web/address.js web/header.js
  web/render_list.js web/target_view.js web/metrics_graph.js web/cost_table.js web/small_panels.js web/calls_panel.js
  web/shader_drafts.js web/shader_panel.js web/state_panel.js web/texture_panel.js web/sidebar.js web/page.js)
