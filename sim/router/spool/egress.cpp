#include "sim/router/spool/egress.hpp"

#include <ranges>

namespace smfsim::router {

Egress::DirectQueue& Egress::open_direct(std::uint8_t class_of_service) {
  return *(direct_[class_of_service] = std::make_unique<DirectQueue>());
}

bool Egress::is_waiting(Position position) const {
  return direct_[position.class_of_service] && position.index >= direct_[position.class_of_service]->first_index;
}

MessagePtr Egress::replace(Position position, MessagePtr message) {
  if (!is_waiting(position)) return nullptr;
  DirectQueue& queue = *direct_[position.class_of_service];
  MessagePtr& slot = queue.messages[position.index - queue.first_index];
  queue.work_units = queue.work_units - work_units_of(*slot) + work_units_of(*message);
  return std::exchange(slot, std::move(message));
}

void Egress::forget_deliveries(FlowId flow_id, std::uint64_t up_to_sequence) {
  if (ordered_.empty()) return;
  forgotten_[flow_id] = up_to_sequence;
  sweep_if_due();
}

void Egress::drop_direct() {
  for (const auto& queue : direct_) {
    while (queue && !queue->messages.empty()) queue->pop();
    if (queue) queue->follows_gap = false;
  }
}

bool Egress::is_forgotten(const Outbound& item) const {
  const auto* delivery = std::get_if<Delivery>(&item);
  const auto flow = delivery != nullptr ? forgotten_.find(delivery->flow_id) : forgotten_.end();
  return flow != forgotten_.end() && delivery->sequence <= flow->second;
}

// A client that does not read must not make either list grow for ever.
void Egress::sweep_if_due() {
  if (ordered_.size() <= 2 * size_after_sweep_ && forgotten_.size() <= ordered_.size()) return;
  std::erase_if(ordered_, [this](const Outbound& item) { return is_forgotten(item); });
  forgotten_.clear();
  size_after_sweep_ = ordered_.size();
}

std::optional<Outbound> Egress::pop() {
  std::optional<Outbound> item;  // One for every path, so that it is built in the caller's place.
  if (!forgotten_.empty()) {
    while (!ordered_.empty() && is_forgotten(ordered_.front())) ordered_.pop_front();
    if (ordered_.empty()) forgotten_.clear();
  }
  if (!ordered_.empty()) {
    item = std::move(ordered_.front());
    ordered_.pop_front();
    return item;
  }
  for (const auto& queue : std::views::reverse(direct_)) {
    if (!queue || queue->messages.empty()) continue;
    auto& delivery = std::get<Delivery>(item.emplace());
    delivery.message = queue->pop();
    delivery.follows_discard = std::exchange(queue->follows_gap, false);
    break;
  }
  return item;
}

}  // namespace smfsim::router
