#include "protocol/topic/topic.hpp"

#include <algorithm>

namespace smfsim::topic {
namespace {

using Parsed = boost::system::result<Subscription, std::string_view>;

// The byte that stands for MQTT's '#' in an SMF subscription [guess].
constexpr std::string_view smf_zero_or_more = "\x03";

// Ends a level that is to be taken literally. That the broker escapes such levels is a guess; the byte is our own.
constexpr char literal_mark = '\x01';

// Swaps the first character of the reserved levels: the first of all, and that of an MQTT client's inbox.
std::string respell(std::string_view name, char from, char to) {
  std::string topic(name);
  if (!name.starts_with(from) || !name.substr(1).starts_with("P2P/")) return topic;
  topic[0] = to;
  if (const auto at = topic.find(std::string{'/', from} + "mqtt/"); at != std::string::npos) topic[at + 1] = to;
  return topic;
}

// The marks do not count towards the limit on length.
std::optional<std::string_view> problem_with_subscription(std::string_view text, Syntax syntax) {
  if (text.size() <= max_bytes || syntax != Syntax::smf) return problem_with(text);
  std::string unmarked;
  for (const auto level : split_levels(text)) {
    unmarked.append(level.substr(0, level.size() - (level.ends_with(literal_mark) ? 1 : 0))) += '/';
  }
  unmarked.pop_back();
  return problem_with(unmarked);
}

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

Level parse_level(std::string_view text, char wildcard) {
  const bool is_prefix = text.ends_with(wildcard);
  return {std::string(text.substr(0, text.size() - (is_prefix ? 1 : 0))), is_prefix};
}

std::optional<std::string_view> parse_smf_filter(std::string_view text, Filter& filter) {
  auto levels = split_levels(text);
  if (levels.back() == ">" || levels.back() == smf_zero_or_more) {
    filter.tail = levels.back() == ">" ? Tail::one_or_more : Tail::zero_or_more;
    levels.pop_back();
  }
  filter.levels.reserve(levels.size());
  for (const auto level : levels) {
    if (level.empty()) return "it has an empty level";
    const bool is_literal = level.ends_with(literal_mark);
    filter.levels.push_back(is_literal ? Level{std::string(level.substr(0, level.size() - 1))}
                                       : parse_level(level, '*'));
  }
  return std::nullopt;
}

std::optional<std::string_view> parse_mqtt_filter(std::string_view text, Filter& filter) {
  auto levels = split_levels(text);
  if (levels.back() == "#") {
    filter.tail = Tail::zero_or_more;
    levels.pop_back();
  }
  for (const auto level : levels) {
    filter.levels.push_back(parse_level(level, '+'));
    if (level.find('#') != std::string_view::npos) return "'#' must be alone in the last level";
    if (filter.levels.back().text.find('+') != std::string::npos) return "'+' must end its level";
  }
  if (text.starts_with("_P2P/")) {
    const std::string reserved = from_mqtt(text);
    const auto renamed = split_levels(reserved);
    for (std::size_t i = 0; i < filter.levels.size(); ++i) filter.levels[i] = parse_level(renamed[i], '+');
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> problem_with(std::string_view text) {
  if (text.empty()) return "it is empty";
  if (text.size() > max_bytes) return "it is longer than 250 bytes";
  if (text.find('\0') != std::string_view::npos) return "it contains a NUL";
  if (text.size() >= max_levels && static_cast<std::size_t>(std::ranges::count(text, '/')) >= max_levels) {
    return "it has more than 128 levels";
  }
  return std::nullopt;
}

std::vector<std::string_view> split_levels(std::string_view text) {
  std::vector<std::string_view> levels;
  levels.reserve(std::ranges::count(text, '/') + 1);
  for (auto slash = text.find('/'); slash != std::string_view::npos; slash = text.find('/')) {
    levels.push_back(text.substr(0, slash));
    text.remove_prefix(slash + 1);
  }
  levels.push_back(text);
  return levels;
}

std::string from_mqtt(std::string_view name) { return respell(name, '_', '#'); }

std::string to_mqtt(std::string_view name) { return respell(name, '#', '_'); }

std::string smf_text_of(const Subscription& subscription) {
  std::string text = subscription.no_export ? "#noexport/" : "";
  if (!subscription.share_name.empty()) text += "#share/" + subscription.share_name + '/';
  for (const auto& [level, is_prefix] : subscription.filter.levels) {
    text += level;
    if (is_prefix) {
      text += '*';
    } else if (level.empty() || level.back() == '*' || level.back() == literal_mark || level == ">" ||
               level == smf_zero_or_more) {
      text += literal_mark;
    }
    text += '/';
  }
  if (subscription.filter.tail == Tail::none) return text.substr(0, text.size() - 1);
  return text.append(subscription.filter.tail == Tail::one_or_more ? ">" : smf_zero_or_more);
}

Parsed parse_pattern(std::string_view text) {
  const auto levels = split_levels(text);
  if (levels.back() == "#" || std::ranges::find(levels, "+") != levels.end()) {
    return std::string_view("'+' and '#' are MQTT's wildcards: write '*' and '>'");
  }
  return parse_subscription(text);
}

Parsed parse_subscription(std::string_view text, Syntax syntax) {
  if (const auto problem = problem_with_subscription(text, syntax)) return *problem;
  const bool is_smf = syntax == Syntax::smf;
  Subscription subscription;
  subscription.no_export = strip_prefix(text, is_smf ? "#noexport/" : "$noexport/");
  if (strip_prefix(text, is_smf ? "#share/" : "$share/")) {
    const auto slash = text.find('/');
    if (slash == std::string_view::npos) return std::string_view("no filter follows the share name");
    subscription.share_name = text.substr(0, slash);
    if (slash == 0) return std::string_view("the share name is empty");
    if (subscription.share_name.find_first_of(is_smf ? "*>" : "+#") != std::string::npos) {
      return std::string_view("the share name contains a wildcard");
    }
    text.remove_prefix(slash + 1);
  }
  if (text.empty()) return std::string_view("no filter follows the prefix");
  const auto problem = (is_smf ? parse_smf_filter : parse_mqtt_filter)(text, subscription.filter);
  if (problem) return *problem;
  return subscription;
}

}  // namespace smfsim::topic
