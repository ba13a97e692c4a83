#include "debugger/page.hpp"

#include <fmt/format.h>

#include <string_view>

#include "report/web.hpp"

namespace retrace {

// The files of web/, built into the program.
std::string_view frame_page_style();
std::string_view frame_page_script();

std::string frame_page(const std::string& nonce) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>retrace</title>
<style nonce="{0}">
{1}{2}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<script nonce="{0}">
{3}{4}</script>
)",
                     nonce, viewer_style(), frame_page_style(), viewer_script(), frame_page_script());
}

}  // namespace retrace
