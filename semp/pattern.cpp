#include "semp/pattern.hpp"

#include <map>
#include <optional>
#include <regex>
#include <string>

namespace smfsim::semp {

bool fits_pattern(const Rule& rule, std::string_view text) {
  if (rule.pattern.size == 0) return true;
  struct Compiled {
    explicit Compiled(std::string_view pattern) : expression(pattern.data(), pattern.size(), std::regex::nosubs) {}
    std::regex expression;
    std::optional<std::string> last_fit;  // A key is checked several times on its way, and its parents' keys again.
  };
  // What is kept here changes no answer, so brokers may share it.
  thread_local std::map<std::uint32_t, Compiled> all;
  Compiled& compiled = all.try_emplace(rule.pattern.offset, *rule.pattern).first->second;
  if (compiled.last_fit == text) return true;
  if (!std::regex_match(text.begin(), text.end(), compiled.expression)) return false;
  compiled.last_fit = text;
  return true;
}

}  // namespace smfsim::semp
