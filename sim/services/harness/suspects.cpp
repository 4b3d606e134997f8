#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "protocol/text/encoding.hpp"
#include "protocol/topic/distance.hpp"
#include "sim/services/harness/bridge_hints.hpp"
#include "sim/services/harness/event_hints.hpp"
#include "sim/services/harness/explanation.hpp"
#include "sim/services/harness/refusal_causes.hpp"

// Which messages a failed test is told about.
namespace smfsim::services {
namespace {

using Entry = router::Journal::Publication;
using Entries = std::vector<const Entry*>;

constexpr std::size_t stories_told = 5;
constexpr std::size_t places_for_near_misses = 2;
// These bound the search for near misses.
constexpr std::size_t most_topics_compared = 1000;
constexpr std::size_t most_filters_compared = 100;

std::vector<topic::Filter> filters_of(const Viewpoint& viewpoint) {
  std::vector<topic::Filter> filters;
  const auto add = [&](std::string_view text) {
    const auto parsed = topic::parse_subscription(text);
    if (parsed && !text.starts_with('!') && !text.starts_with("#P2P/") && filters.size() < most_filters_compared)
      filters.push_back(parsed->filter);
  };
  if (viewpoint.filter) filters.push_back(*viewpoint.filter);
  if (viewpoint.endpoint != nullptr) std::ranges::for_each(viewpoint.endpoint->subscriptions | std::views::keys, add);
  if (viewpoint.client != nullptr) std::ranges::for_each(viewpoint.client->subscriptions | std::views::keys, add);
  return filters;
}

// What the journal's notes say of all messages at once.
class Survey {
 public:
  Survey(const router::Journal& journal, const Viewpoint& viewpoint) {
    const router::Label* own = viewpoint.endpoint != nullptr ? &viewpoint.endpoint->label
                               : viewpoint.client != nullptr ? &viewpoint.client->label
                                                             : nullptr;
    for (const router::Journal::Note& note : journal.notes()) {
      if (own != nullptr && note.subject == *own) mentioned_.insert(note.message_id);
      add(note);
    }
  }

  [[nodiscard]] bool mentions(const Entry& entry) const { return mentioned_.contains(entry.message->id()); }
  [[nodiscard]] bool is_troubled(const Entry& entry) const {
    const auto* unfinished = router::find_in(unfinished_, entry.message->id());
    return (unfinished != nullptr && *unfinished > 0) ||
           (gone_wrong_.contains(entry.message->id()) && !is_event(entry));
  }

 private:
  void add(const router::Journal::Note& note) {
    using enum router::Fate;
    if (note.fate == spooled) ++unfinished_[note.message_id];
    if (note.fate == acknowledged || note.fate == removed) --unfinished_[note.message_id];
    const auto usual = {spooled, delivered, acknowledged, removed, answered, sent_direct, bridged};
    if (std::ranges::count(usual, note.fate) == 0) gone_wrong_.insert(note.message_id);
  }

  std::set<router::MessageId> mentioned_, gone_wrong_;
  std::map<router::MessageId, int> unfinished_;
};

// "#LOG/WARNING/..." is nearer to an awaited alarm than "#LOG/INFO/..." is.
event::Severity severity_in(const Entry& entry) {
  const auto levels = topic::split_levels(entry.message->topic());
  const std::size_t at = levels[0] == "$SYS" ? 2 : 1;
  const auto severity = is_event(entry) && at < levels.size() ? event::parse_severity(levels[at]) : std::nullopt;
  return severity.value_or(event::Severity::info);
}

// The latest on each topic, nearest first. A queue's name is no topic, but is often mistaken for one.
Entries near_misses(const Entries& others, const std::vector<topic::Filter>& filters, const Viewpoint& viewpoint) {
  std::set<std::string_view> seen;
  std::vector<std::pair<std::pair<topic::Distance, event::Severity>, const Entry*>> ranked;
  for (const Entry* entry : others) {
    const std::string_view topic = entry->message->topic();
    if (seen.size() == most_topics_compared || !seen.insert(topic).second) continue;
    const std::string_view name = smf::queue_name_of(topic).value_or(topic);
    topic::Distance nearest{.is_unrelated = true};
    for (const topic::Filter& filter : filters) nearest = std::min(nearest, distance(filter, name));
    if (viewpoint.endpoint != nullptr) nearest = std::min(nearest, topic::distance(viewpoint.endpoint->name, name));
    if (!nearest.is_unrelated) ranked.push_back({{nearest, severity_in(*entry)}, entry});
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  const auto entries = ranked | std::views::values;
  return {entries.begin(), entries.end()};
}

void take(Entries& chosen, const Entries& from, std::size_t up_to) {
  for (const Entry* entry : from) {
    if (chosen.size() < up_to && std::ranges::count(chosen, entry) == 0) chosen.push_back(entry);
  }
}

// One for each topic, so that a flood does not hide the rest.
Entries troubled_among(const Entries& entries, const Survey& survey) {
  std::set<std::string_view> topics;
  Entries troubled;
  for (const Entry* entry : entries) {
    if (survey.is_troubled(*entry) && topics.insert(entry->message->topic()).second) troubled.push_back(entry);
  }
  return troubled;
}

// Oldest first.
Entries choose_stories(const router::Journal& journal, const Viewpoint& viewpoint,
                       const std::vector<topic::Filter>& filters) {
  const Survey survey(journal, viewpoint);
  Entries concerned;
  Entries others;
  for (const Entry& entry : std::views::reverse(journal.publications())) {
    const bool matches_wait = viewpoint.filter && matches(*viewpoint.filter, entry.message->topic());
    (matches_wait || survey.mentions(entry) ? concerned : others).push_back(&entry);
  }

  const Entries near = near_misses(others, filters, viewpoint);
  Entries chosen;
  take(chosen, troubled_among(concerned, survey), stories_told - places_for_near_misses);
  take(chosen, near, chosen.size() + places_for_near_misses);
  take(chosen, concerned, stories_told);
  take(chosen, near, stories_told);
  if (chosen.empty()) take(chosen, troubled_among(others, survey), stories_told);
  if (chosen.empty()) {
    std::ranges::stable_partition(others, [](const Entry* entry) { return !is_event(*entry); });
    take(chosen, others, stories_told);
  }
  std::ranges::sort(chosen, {}, [](const Entry* entry) { return entry->message->id(); });
  return chosen;
}

// Messages that were awaited here, and are still on the far side of a bridge.
std::string beyond_bridges(const Node& node, const Viewpoint& viewpoint, const std::vector<topic::Filter>& filters) {
  std::string lines;
  for (const std::string& trouble : bridge_troubles(node)) lines += text::printable(trouble) + ".\n";
  for (const auto& [remote, vpn] : bridged_from(node, viewpoint.vpn)) {
    Entries behind;
    for (const Entry& entry : std::views::reverse(remote->router.journal.publications())) {
      if (*entry.vpn == vpn && !remote->crossings().contains(entry.message->id())) behind.push_back(&entry);
    }
    Entries chosen;
    take(
        chosen,
        filters.empty() ? troubled_among(behind, Survey(remote->router.journal, {})) : near_misses(behind, filters, {}),
        places_for_near_misses);
    for (const Entry* entry : chosen)
      lines += fmt::format("On broker '{}': {}", remote->router.options.name, explain(*remote, *entry, {}));
  }
  return lines;
}

}  // namespace

std::string explain_latest(const Node& node, const Viewpoint& viewpoint) {
  const router::Journal& journal = node.router.journal;
  const auto filters = filters_of(viewpoint);
  const auto chosen = choose_stories(journal, viewpoint, filters);
  std::string lines = chosen.empty() ? "The journal has no messages.\n" : "";
  for (const Entry* entry : chosen) lines += explain(node, *entry, viewpoint);
  if (const auto others = journal.publications().size() - chosen.size(); others > 0) {
    lines += fmt::format("The journal has {} other message{}.\n", others, others == 1 ? "" : "s");
  }
  if (journal.dropped().publications > 0) {
    lines += fmt::format("The journal has dropped its oldest {} messages.\n", journal.dropped().publications);
  }
  return lines + beyond_bridges(node, viewpoint, filters) + hints_on_events(node.router, viewpoint.vpn, filters) +
         explain_refusals(node.router) + node.left_by_clear;
}

}  // namespace smfsim::services
