#include "base/command.hpp"

namespace retrace {

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::one_of(Strings values) {
  choices = std::move(values);
  return *this;
}

Option& Option::implies(std::string value) {
  implied_value = std::move(value);
  return *this;
}

Option& Command::flag(std::string names, bool& target, std::string help) {
  return options.emplace_back(Option{
      .names = std::move(names), .help = std::move(help), .take = [&target](const std::string&) { target = true; }});
}

void parse_argument(const std::string& text, std::string& target) { target = text; }

void parse_argument(const std::string& text, fs::path& target) { target = text; }

void parse_argument(const std::string& text, double& target) {
  const auto number = parse_number(text);
  if (!number || *number < 0) fail("'{}' is not a number of 0 or more", text);
  target = *number;
}

std::int64_t parse_count(const std::string& text, std::uint64_t most) {
  const auto number = parse_integer(text);
  if (!number || *number < 0) fail("'{}' is not a whole number of 0 or more", text);
  if (static_cast<std::uint64_t>(*number) > most) fail("{} is more than {}", text, most);
  return *number;
}

}  // namespace retrace
