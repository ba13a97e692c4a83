# CPack runs this on the staged files. Debian compresses manual pages, and its zsh looks in a folder of its own.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share "${CPACK_TEMPORARY_INSTALL_DIRECTORY}/usr/share")
if(EXISTS "${share}/man/man1/retrace.1")
  execute_process(COMMAND gzip -9n "${share}/man/man1/retrace.1" COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
endif()
# The builder's umask and a set-group-ID folder would else end up in the package.
execute_process(COMMAND chmod -R u+w,go=rX,g-s "${CPACK_TEMPORARY_INSTALL_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
