#include "sim/router/routing/trie.hpp"

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <string>
#include <utility>

#include "sim/router/core/text_hash.hpp"

namespace smfsim::router {

// Among a million subscriptions a match costs what it costs to fetch the nodes, so what every visit reads comes first,
// and what is rare is behind a pointer.
struct SubscriptionTrie::Node {
  // Most nodes have one child, and a table would take over a kilobyte for it.
  class Children {
   public:
    [[nodiscard]] bool empty() const { return !first_ && others_.empty(); }

    [[nodiscard]] Node* find(std::string_view text) const {
      if (first_ && first_text_ == text) return first_.get();
      const auto child = others_.empty() ? others_.end() : others_.find(text);
      return child == others_.end() ? nullptr : child->second.get();
    }

    Node* add(const std::string& text) {
      if (first_) return (others_[text] = std::make_unique<Node>()).get();
      first_text_ = text;
      return (first_ = std::make_unique<Node>()).get();
    }

    void remove(const std::string& text) {
      if (first_ && first_text_ == text) return first_.reset();
      others_.erase(text);
    }

   private:
    std::unique_ptr<Node> first_;
    std::string first_text_;
    boost::unordered_flat_map<std::string, std::unique_ptr<Node>, TextHash, std::equal_to<>> others_;
  };

  struct Prefixes {
    Children children;
    std::map<std::size_t, std::size_t> lengths;  // How many prefixes have each length: the lookups worth making.
  };

  std::array<bool, 3> has_routes{};  // By topic::Tail, as `routes` is.
  bool has_literals = false;
  // A removed route leaves a gap, with no subscriber, until the gaps are half of its list.
  std::array<std::uint32_t, 3> gaps{};
  std::unique_ptr<Node> any;  // A bare "*".
  std::unique_ptr<Prefixes> prefixes;
  std::array<std::vector<Route>, 3> routes;
  Children literals;

  [[nodiscard]] bool empty() const {
    return !has_literals && !any && !prefixes && std::ranges::count(has_routes, true) == 0;
  }

  void collect(topic::Tail tail, std::vector<Route>& out) const {
    const auto index = static_cast<std::size_t>(tail);
    if (!has_routes[index]) return;
    if (gaps[index] == 0) {
      out.insert(out.end(), routes[index].begin(), routes[index].end());
    } else {
      std::ranges::copy_if(routes[index], std::back_inserter(out), &Route::subscriber);
    }
  }

  // `rest` has at least one level.
  void match(std::string_view rest, bool bare_wildcards_apply, std::vector<Route>& out) const {
    if (bare_wildcards_apply) {
      collect(topic::Tail::one_or_more, out);
      collect(topic::Tail::zero_or_more, out);
    }
    const auto slash = rest.find('/');
    const auto level = rest.substr(0, slash);
    const auto descend = [&](const Node* child) {
      if (child == nullptr) return;
      if (slash != std::string_view::npos) return child->match(rest.substr(slash + 1), true, out);
      child->collect(topic::Tail::none, out);
      child->collect(topic::Tail::zero_or_more, out);
    };
    if (has_literals) descend(literals.find(level));
    if (bare_wildcards_apply) descend(any.get());
    if (!prefixes) return;
    for (const auto& [length, count] : prefixes->lengths) {
      if (length > level.size()) break;
      descend(prefixes->children.find(level.substr(0, length)));
    }
  }

  [[nodiscard]] Node* find_child(const topic::Level& level) const {
    if (!level.is_prefix) return literals.find(level.text);
    if (level.text.empty()) return any.get();
    return prefixes ? prefixes->children.find(level.text) : nullptr;
  }

  Node* add_child(const topic::Level& level) {
    if (!level.is_prefix) {
      has_literals = true;
      return literals.add(level.text);
    }
    if (level.text.empty()) return (any = std::make_unique<Node>()).get();
    if (!prefixes) prefixes = std::make_unique<Prefixes>();
    ++prefixes->lengths[level.text.size()];
    return prefixes->children.add(level.text);
  }

  void remove_child(const topic::Level& level) {
    if (!level.is_prefix) {
      literals.remove(level.text);
      has_literals = !literals.empty();
      return;
    }
    if (level.text.empty()) return any.reset();
    prefixes->children.remove(level.text);
    if (--prefixes->lengths[level.text.size()] == 0) prefixes->lengths.erase(level.text.size());
    if (prefixes->children.empty()) prefixes.reset();
  }

  // True if that was the filter's last route.
  bool remove(const topic::Filter& filter, std::size_t depth, RouteId id) {
    if (depth == filter.levels.size()) {
      const auto index = static_cast<std::size_t>(filter.tail);
      const auto found = std::ranges::lower_bound(routes[index], id, {}, [](const Route& route) { return route.id; });
      if (found == routes[index].end() || found->id != id) return false;
      found->subscriber = nullptr;
      if (std::size_t{++gaps[index]} * 2 >= routes[index].size()) {
        std::erase_if(routes[index], [](const Route& route) { return route.subscriber == nullptr; });
        gaps[index] = 0;
      }
      has_routes[index] = !routes[index].empty();
      return routes[index].empty();
    }
    Node* child = find_child(filter.levels[depth]);
    if (child == nullptr) return false;
    const bool was_last = child->remove(filter, depth + 1, id);
    if (child->empty()) remove_child(filter.levels[depth]);
    return was_last;
  }
};

SubscriptionTrie::SubscriptionTrie() = default;
SubscriptionTrie::~SubscriptionTrie() = default;

RouteId SubscriptionTrie::add(const topic::Filter& filter, Route route) {
  ++changes_;
  if (!root_) root_ = std::make_unique<Node>();
  Node* node = root_.get();
  for (const topic::Level& level : filter.levels) {
    Node* child = node->find_child(level);
    node = child != nullptr ? child : node->add_child(level);
  }
  const auto index = static_cast<std::size_t>(filter.tail);
  if (!std::exchange(node->has_routes[index], true)) ++unique_filters_;
  route.id = ++last_id_;
  node->routes[index].push_back(route);
  return last_id_;
}

void SubscriptionTrie::remove(const topic::Filter& filter, RouteId id) {
  ++changes_;
  if (root_ && root_->remove(filter, 0, id)) --unique_filters_;
}

void SubscriptionTrie::clear() {
  root_.reset();
  unique_filters_ = 0;
  ++changes_;
}

void SubscriptionTrie::match(std::string_view topic, std::vector<Route>& routes) const {
  if (root_) root_->match(topic, !topic::is_protected(topic), routes);
}

}  // namespace smfsim::router
