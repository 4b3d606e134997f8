#include "sim/router/core/tally.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>

#include "sim/router/core/lookup.hpp"
#include "sim/router/core/text_hash.hpp"

namespace smfsim::router {

struct Tally::Counts {
  using ByTopic = boost::unordered_flat_map<std::string, Count, TextHash, std::equal_to<>>;

  ByName<ByTopic> by_vpn;
  std::size_t topics = 0;
  // Most messages have the topic of the one before.
  ByName<ByTopic>::value_type* last_vpn = nullptr;
  ByTopic::value_type* last_topic = nullptr;

  Count* find(std::string_view vpn, std::string_view topic) {
    const bool is_last = last_topic != nullptr && last_topic->first == topic && last_vpn->first == vpn;
    return is_last ? &last_topic->second : look_up(vpn, topic);
  }

  [[gnu::noinline]] Count* look_up(std::string_view vpn, std::string_view topic) {
    if (last_vpn == nullptr || last_vpn->first != vpn) {
      if (topics == max_topics && !by_vpn.contains(vpn)) return nullptr;
      last_vpn = &*by_vpn.try_emplace(std::string(vpn)).first;
      last_topic = nullptr;
    }
    ByTopic& counts = last_vpn->second;
    auto found = counts.find(topic);
    if (found == counts.end()) {
      if (topics == max_topics) return nullptr;
      ++topics;
      found = counts.try_emplace(std::string(topic)).first;
    }
    last_topic = &*found;
    return &found->second;
  }
};

Tally::Tally() = default;
Tally::Tally(Tally&&) noexcept = default;
Tally& Tally::operator=(Tally&&) noexcept = default;
Tally::~Tally() = default;

[[gnu::flatten, gnu::noinline]] void Tally::add(std::string_view vpn, std::string_view topic, Count count) {
  constexpr std::size_t max_topic_bytes = 500;  // Longer than any valid topic, so no subscription asks for it.
  if (topic.size() > max_topic_bytes) return;
  if (!counts_) counts_ = std::make_unique<Counts>();
  Count* total = counts_->find(vpn, topic);
  if (total == nullptr) {
    is_complete_ = false;
    return;
  }
  total->seen += count.seen;
  total->accepted += count.accepted;
}

void Tally::for_each(const std::function<void(std::string_view, std::string_view, Count)>& visit) const {
  if (!counts_) return;
  for (const auto& [vpn, counts] : counts_->by_vpn) {
    for (const auto& [topic, count] : counts) visit(vpn, topic, count);
  }
}

}  // namespace smfsim::router
