#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "protocol/topic/topic.hpp"

namespace smfsim::router {

// What a subscription leads to. The mark tells routing that it has met this subscriber before for the same message.
struct Subscriber {
  std::uint64_t routing_mark = 0;
};

using RouteId = std::uint64_t;

struct Route {
  enum class Kind : std::uint8_t { client, client_always, share_group, endpoint, endpoint_exception };
  Subscriber* subscriber = nullptr;
  Kind kind : 8 = Kind::client;
  RouteId id : 56 = 0;  // Set by the trie.
};

// Finds every subscription that matches a topic, at a cost that follows the matches and not the subscriptions.
class SubscriptionTrie {
 public:
  SubscriptionTrie();
  SubscriptionTrie(const SubscriptionTrie&) = delete;
  SubscriptionTrie& operator=(const SubscriptionTrie&) = delete;
  ~SubscriptionTrie();

  RouteId add(const topic::Filter& filter, Route route);
  void remove(const topic::Filter& filter, RouteId id);

  void clear();
  // Appends to `routes`, in an order that depends only on the calls made.
  void match(std::string_view topic, std::vector<Route>& routes) const;

  [[nodiscard]] std::uint64_t unique_filters() const { return unique_filters_; }
  [[nodiscard]] std::uint64_t changes() const { return changes_; }

 private:
  struct Node;
  std::unique_ptr<Node> root_;  // Null until the first route.
  std::uint64_t unique_filters_ = 0;
  RouteId last_id_ = 0;
  std::uint64_t changes_ = 0;
};

}  // namespace smfsim::router
