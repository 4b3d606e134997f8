#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/smf/frame.hpp"

// A message frame, split into what the publisher said and what each hop writes anew.
namespace smfsim::smf {

inline constexpr std::string_view queue_topic_prefix = "#P2P/QUE/";
inline constexpr std::string_view temporary_queue_prefix = "#P2P/QTMP/";

// The topic that reaches a queue, and the way back. A temporary queue's name is its topic.
std::string queue_topic(std::string_view queue_name);
std::optional<std::string_view> queue_name_of(std::string_view topic);

enum class DeliveryMode : std::uint8_t { non_persistent = 0, persistent = 1, direct = 2 };

// The header fields that routing reads.
struct Envelope {
  std::uint64_t ttl_ms = 0;  // 0: never expires.
  std::optional<std::uint8_t> priority;
  DeliveryMode mode = DeliveryMode::direct;
  std::uint8_t class_of_service = 0;  // 0 to 2.
  bool to_queue = false;              // The destination was typed as a queue, not as its topic.
  bool dmq_eligible = false;
  bool eliding_eligible = false;
  bool deliver_to_one = false;
  bool retain = false;                 // MQTT's. SMF does not carry it.
  std::uint8_t hops_left = UINT8_MAX;  // Between brokers. A client sets no limit, and is told of none.
};

struct MessageView {
  Envelope envelope;
  std::string_view topic;
  std::string_view parameters;  // The other header parameters, still encoded: they pass through untouched.
  std::string_view body;
  // What a protocol needs to give its own readers the message as it was sent. SMF does not carry it.
  std::string_view original;
};

// What belongs to one hop. `flow_id` is absent on a direct message.
struct Transfer {
  std::optional<std::uint32_t> flow_id;
  std::uint64_t id = 0;
  std::uint64_t previous_id = 0;
  std::uint64_t spooled_id = 0;  // Written when it differs from `id`, to keep the replication group message id.
  std::optional<std::uint32_t> redelivery_count;
  bool redelivered = false;
  bool discard_indication = false;
  bool always_has_spooled_id = false;  // In XA the library knows a message by nothing else.
};

struct MessageFrame {
  MessageView message;
  Transfer transfer;
};

// The result's `parameters` point into `scratch`.
Parsed<MessageFrame> parse_message(const Frame& frame, std::string& scratch);

// A guaranteed message is demoted when there is no flow, and a direct one is promoted when there is.
inline DeliveryMode delivered_mode(const Envelope& envelope, const Transfer& transfer) {
  if (!transfer.flow_id) return DeliveryMode::direct;
  return envelope.mode == DeliveryMode::direct ? DeliveryMode::non_persistent : envelope.mode;
}

inline Header header_of(const Envelope& envelope, bool is_on_flow, bool follows_discard) {
  return {.discard_indication = follows_discard,
          .eliding_eligible = envelope.eliding_eligible,
          .deliver_to_one = envelope.deliver_to_one,
          .guaranteed = is_on_flow,
          .dmq_eligible = envelope.dmq_eligible,
          .class_of_service = envelope.class_of_service,
          .hops = 255};
}

// All but the body, which must follow.
void append_message_header(std::string& out, const MessageView& message, const Transfer& transfer);

inline void append_message(std::string& out, const MessageView& message, const Transfer& transfer) {
  append_message_header(out, message, transfer);
  out += message.body;
}

}  // namespace smfsim::smf
