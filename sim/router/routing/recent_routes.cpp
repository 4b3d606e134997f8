#include "sim/router/routing/recent_routes.hpp"

#include <bitset>
#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <utility>
#include <vector>

namespace smfsim::router {
namespace {

// Quicker than TextHash for a whole topic. It differs between platforms, which nothing here shows.
struct TopicHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// Tells, with a few false alarms, whether a topic has come lately. Those that come once are then not copied.
class Sightings {
 public:
  bool note(std::string_view topic) {
    const std::size_t bit = TopicHash()(topic) % bits;
    if (seen_[bit]) return true;
    if (++count_ % (bits / 8) == 0) seen_.reset();
    seen_[bit] = true;
    return false;
  }

 private:
  static constexpr std::size_t bits = 16'384;
  std::bitset<bits> seen_;
  std::size_t count_ = 0;
};

}  // namespace

struct RecentRoutes::Memory {
  struct Stretch {
    std::size_t start = 0;
    std::size_t size = 0;
  };
  using Stretches = boost::unordered_flat_map<std::string, Stretch, TopicHash, std::equal_to<>>;

  std::uint64_t trie_changes = 0;
  Stretches by_topic;
  const Stretches::value_type* last = nullptr;  // Most messages have the topic of the one before.
  std::vector<Route> routes;                    // The first `kept` belong to those topics.
  std::size_t kept = 0;
  Sightings sightings;

  [[gnu::noinline]] void forget() {
    // clear() would cost as much as the table has ever held.
    if (!by_topic.empty()) Stretches().swap(by_topic);
    kept = 0;
    last = nullptr;
  }

  [[gnu::noinline]] std::span<const Route> learn(const SubscriptionTrie& trie, std::string_view topic) {
    if (by_topic.size() == max_topics || kept > max_routes) forget();
    const std::size_t start = kept;
    routes.resize(start);
    trie.match(topic, routes);
    if (sightings.note(topic)) {
      last = &*by_topic.try_emplace(std::string(topic), Stretch{start, routes.size() - start}).first;
      kept = routes.size();
    }
    return std::span(routes).subspan(start);
  }
};

RecentRoutes::RecentRoutes(const SubscriptionTrie& trie) : trie_(trie) {}
RecentRoutes::~RecentRoutes() = default;

std::span<const Route> RecentRoutes::match(std::string_view topic) {
  if (!memory_) memory_ = std::make_unique<Memory>();
  Memory& memory = *memory_;
  if (std::exchange(memory.trie_changes, trie_.changes()) != trie_.changes()) memory.forget();
  if (memory.last == nullptr || memory.last->first != topic) {
    const auto known = memory.by_topic.find(topic);
    if (known == memory.by_topic.end()) return memory.learn(trie_, topic);
    memory.last = &*known;
  }
  return std::span(memory.routes).subspan(memory.last->second.start, memory.last->second.size);
}

}  // namespace smfsim::router
