#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "sim/router/routing/trie.hpp"

namespace smfsim::router {

// Remembers what a trie said of the topics that come again, until its subscriptions change. A topic that it remembers
// costs one look-up, however many subscriptions there are.
class RecentRoutes {
 public:
  static constexpr std::size_t max_topics = 4096;
  static constexpr std::size_t max_routes = 65'536;

  explicit RecentRoutes(const SubscriptionTrie& trie);
  RecentRoutes(const RecentRoutes&) = delete;
  RecentRoutes& operator=(const RecentRoutes&) = delete;
  ~RecentRoutes();

  // What the trie's match() gives. It lasts until the next call.
  std::span<const Route> match(std::string_view topic);

 private:
  struct Memory;
  const SubscriptionTrie& trie_;
  std::unique_ptr<Memory> memory_;  // Null until the first message.
};

}  // namespace smfsim::router
