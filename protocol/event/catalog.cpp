#include "protocol/event/catalog.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "protocol/text/encoding.hpp"

namespace smfsim::event {
namespace {

constexpr auto specs = std::to_array<Spec>({
#include "protocol/event/specs.inc"
});
static_assert(specs.size() == static_cast<std::size_t>(Id::count), "one row for each event");
static_assert(std::ranges::is_sorted(specs, {}, &Spec::id));

// Earlier releases guessed these names wrongly. Tests still inject them, and recordings still hold them.
constexpr auto former_names = std::to_array<std::pair<std::string_view, Id>>({
    {"CLIENT_CLIENT_REMOVE_ENDPOINT", Id::client_client_delete_endpoint},
    {"CLIENT_CLIENT_REMOVE_ENDPOINT_FAILED", Id::client_client_delete_endpoint_failed},
    {"SYSTEM_AD_MSG_COUNT_UTILIZATION_EXCEEDED", Id::system_ad_msg_count_utilization_exceed},
});

constexpr std::array<std::string_view, 5> severity_names{"CRITICAL", "ERROR", "WARNING", "NOTICE", "INFO"};
constexpr std::array<std::string_view, 4> scope_names{"SYSTEM", "VPN", "CLIENT", "SUB"};

}  // namespace

std::span<const Spec> all_specs() { return specs; }

const Spec& spec(Id id) { return specs.at(static_cast<std::size_t>(id)); }

const Spec* find_spec(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Spec*> index;
    for (const Spec& each : specs) index.emplace(each.name, &each);
    for (const auto& [former, id] : former_names) index.emplace(former, &spec(id));
    return index;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::string_view name_of(Severity severity) { return severity_names.at(static_cast<std::size_t>(severity)); }

std::string_view name_of(Scope scope) { return scope_names.at(static_cast<std::size_t>(scope)); }

std::optional<Severity> parse_severity(std::string_view word) {
  using enum Severity;
  static constexpr auto spellings = std::to_array<std::pair<std::string_view, Severity>>({{"info", info},
                                                                                          {"notice", notice},
                                                                                          {"warning", warning},
                                                                                          {"err", error},
                                                                                          {"error", error},
                                                                                          {"warn", warning},
                                                                                          {"noti", notice},
                                                                                          {"erro", error},
                                                                                          {"crit", critical},
                                                                                          {"critical", critical},
                                                                                          {"alert", critical},
                                                                                          {"emerg", critical},
                                                                                          {"informational", info}});
  for (const auto& [spelling, severity] : spellings) {
    if (text::equal_ignoring_case(word, spelling)) return severity;
  }
  return std::nullopt;
}

std::optional<Scope> parse_scope(std::string_view word) {
  const auto* found = std::ranges::find(scope_names, word);
  if (found == scope_names.end()) return std::nullopt;
  return static_cast<Scope>(found - scope_names.begin());
}

}  // namespace smfsim::event
