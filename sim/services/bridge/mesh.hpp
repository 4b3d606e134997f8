#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/router/core/world.hpp"
#include "sim/services/bridge/bridge.hpp"

namespace smfsim::services {

class BridgeLink;

// Where a bridge is configured. It may have gone since.
struct BridgePlace {
  Node* node = nullptr;
  std::string vpn;
  BridgeKey key;

  [[nodiscard]] Bridge* find() const;
  // "the bridge 'orders' of VPN 'shop' on broker 'west'"
  [[nodiscard]] std::string description() const;
};

// The brokers of one simulation, and the bridges between them. They are linked in memory: no host is ever dialled.
// Every call is made inside a step.
class Mesh {
 public:
  explicit Mesh(router::World& world);
  ~Mesh();

  void join(Node& node) { nodes_.push_back(&node); }
  void leave(Node& node);
  [[nodiscard]] Node* find(std::string_view router_name) const;
  // The broker at a bridge's location, or null if that is no simulated one.
  [[nodiscard]] Node* locate(Node& from, std::string_view location) const;
  [[nodiscard]] std::vector<BridgePlace> bridges() const;

  // The network between two brokers, or from one to itself.
  void set_cut(const Node& one, const Node& other, bool is_cut);
  void mend_all(const Node& node);
  [[nodiscard]] bool is_cut(const Node& one, const Node& other) const;

  // Bridges follow at the end of the step. After a change of configuration those that are down try again at once;
  // after any other they wait for their retry delay.
  enum class Change : std::uint8_t { bridge, configuration, other };
  void notice(Change change);

 private:
  void follow_at(router::Instant instant);
  void follow();
  void try_to_connect(const BridgePlace& place, Bridge& bridge, std::uint64_t attempt);

  router::World& world_;
  std::vector<Node*> nodes_;
  std::set<std::pair<const Node*, const Node*>> cuts_;
  std::vector<std::unique_ptr<BridgeLink>> links_;
  router::Timer timer_;
  bool has_had_bridges_ = false;
  bool is_reconfigured_ = false;
  bool has_news_ = false;
};

}  // namespace smfsim::services
