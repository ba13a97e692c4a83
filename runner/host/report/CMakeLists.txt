retrace_layer(report USES suite LINKS Library::nettle)

retrace_embed(retrace_report viewer_style web/theme.css web/viewer.css)
retrace_embed(retrace_report viewer_script web/dom.js web/picture.js web/pane.js web/viewer.js)
retrace_embed(retrace_report report_style web/report.css web/report_overview.css)
retrace_embed(retrace_report report_script
  web/report_data.js web/report_matrix.js web/report_overview.js web/report_details.js web/report.js)
