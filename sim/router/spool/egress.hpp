#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "sim/router/config/settings.hpp"
#include "sim/router/spool/outbound.hpp"

namespace smfsim::router {

// What waits for a client's connection. Guaranteed traffic is bounded by its windows; direct traffic by dropping.
class Egress {
 public:
  // Where a direct message waits, so that eliding can replace it.
  struct Position {
    std::uint8_t class_of_service = 0;
    std::uint64_t index = 0;
  };

  void push(Outbound&& item) {
    ordered_.push_back(std::move(item));
    if (!forgotten_.empty()) sweep_if_due();
  }
  void put_back(const Delivery& delivery) { ordered_.emplace_front(delivery); }
  Position push_direct(const MessagePtr& message) {
    const std::uint8_t class_of_service = message->envelope().class_of_service;
    DirectQueue& queue = direct_[class_of_service] ? *direct_[class_of_service] : open_direct(class_of_service);
    queue.work_units += work_units_of(*message);
    queue.messages.push_back(message);
    return {class_of_service, queue.end_index++};
  }

  // Removes and returns the oldest message of a queue that is over its depth. Call it until it returns none.
  MessagePtr drop_excess(std::uint8_t class_of_service, const EgressQueueSettings& settings) {
    DirectQueue& queue = *direct_[class_of_service];
    if (queue.work_units <= settings.max_depth || queue.messages.size() <= settings.min_burst) return nullptr;
    queue.follows_gap = true;
    return queue.pop();
  }

  // Returns the message replaced, or none if it has left.
  MessagePtr replace(Position position, MessagePtr message);
  [[nodiscard]] bool is_waiting(Position position) const;

  void forget_deliveries(FlowId flow_id, std::uint64_t up_to_sequence);
  void drop_direct();
  std::optional<Outbound> pop();

  // Pops direct messages while nothing else is first, and while `use(message, follows_discard)` returns true.
  template <class Use>
  void pop_direct(const Use& use) {
    if (!ordered_.empty()) return;
    for (auto next = direct_.rbegin(); next != direct_.rend(); ++next) {
      for (DirectQueue* queue = next->get(); queue != nullptr && !queue->messages.empty();) {
        if (!use(queue->pop(), std::exchange(queue->follows_gap, false))) return;
      }
    }
  }

 private:
  struct DirectQueue {
    std::deque<MessagePtr> messages;
    std::uint64_t first_index = 0;
    std::uint64_t end_index = 0;
    std::uint64_t work_units = 0;
    bool follows_gap = false;

    MessagePtr pop() {
      MessagePtr message = std::move(messages.front());
      messages.pop_front();
      ++first_index;
      work_units -= work_units_of(*message);
      return message;
    }
  };

  // The unit is documented; rounding each message up is a guess.
  static std::uint64_t work_units_of(const Message& message) {
    constexpr std::uint64_t work_unit_bytes = 2048;
    return (message.wire_size() + work_unit_bytes - 1) / work_unit_bytes;
  }

  DirectQueue& open_direct(std::uint8_t class_of_service);
  [[nodiscard]] bool is_forgotten(const Outbound& item) const;
  void sweep_if_due();

  std::deque<Outbound> ordered_;
  // Deliveries that are passed over when their turn comes, so that forgetting one flow's costs no search.
  std::map<FlowId, std::uint64_t> forgotten_;
  std::size_t size_after_sweep_ = 0;
  std::array<std::unique_ptr<DirectQueue>, 3> direct_;  // Made when first needed: even an empty deque is large.
};

}  // namespace smfsim::router
