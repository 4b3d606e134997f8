#include "protocol/smf/message.hpp"

#include <algorithm>

namespace smfsim::smf {
namespace {

// An extended parameter starts with its size mode (3: four bytes, 4: eight) and a 12-bit id.
constexpr std::uint16_t extended_redelivery_count = 0x302e;
constexpr std::uint16_t extended_spooled_id = 0x4029;

// Takes the broker's own entries, and returns those that belong to the message (a trace context, say).
[[gnu::noinline]] std::string read_extended(std::string_view stream, Transfer& transfer) {
  constexpr std::array<std::size_t, 5> fixed_sizes{0, 1, 2, 4, 8};
  std::string kept;
  for (Reader reader(stream); !reader.at_end();) {
    const auto start = reader.rest();
    const auto tag = reader.number(2) & 0x7fffU;
    const std::size_t mode = tag >> 12U;
    const auto value = mode < fixed_sizes.size() ? reader.take(fixed_sizes[mode])
                                                 : reader.take_counted(reader.number(mode - 4), mode - 2);
    if (tag == extended_redelivery_count) {
      transfer.redelivery_count = static_cast<std::uint32_t>(read_number(value));
    } else if (tag == extended_spooled_id) {
      transfer.spooled_id = read_number(value);
    } else if (!reader.failed()) {
      kept += start.substr(0, start.size() - reader.rest().size());
    }
  }
  return kept;
}

void take_parameter(const Parameter& parameter, MessageFrame& parsed, std::string& kept) {
  Envelope& envelope = parsed.message.envelope;
  const auto number = [&] { return read_number(parameter.value); };
  switch (parameter.id) {
    case ParameterId::topic: parsed.message.topic = read_text(parameter.value); break;
    case ParameterId::priority: envelope.priority = static_cast<std::uint8_t>(number()); break;
    case ParameterId::time_to_live: envelope.ttl_ms = number(); break;
    case ParameterId::queue_name_offset: envelope.to_queue = true; break;
    case ParameterId::delivery_mode:
      envelope.mode = number() == 1 ? DeliveryMode::persistent : DeliveryMode::non_persistent;
      break;
    case ParameterId::flow_id: parsed.transfer.flow_id = static_cast<std::uint32_t>(number()); break;
    case ParameterId::message_id: parsed.transfer.id = number(); break;
    case ParameterId::previous_message_id: parsed.transfer.previous_id = number(); break;
    case ParameterId::redelivered:
    case ParameterId::flow_redelivered: parsed.transfer.redelivered = true; break;
    case ParameterId::extended:
      if (const auto rest = read_extended(parameter.value, parsed.transfer); !rest.empty()) {
        append_parameter(kept, ParameterId::extended, rest);
      }
      break;
    case ParameterId::padding:
    case ParameterId::publisher_id:
    case ParameterId::topic_name_offset:
    case ParameterId::ack_immediately: break;
    default: kept += parameter.encoded;
  }
}

// The spool keeps no empty part, so a message that was sent with no bytes arrives with null data [vendor test].
[[gnu::noinline]] void append_without_empty_parts(std::string& out, const Parameter& summary) {
  std::string kept;
  Reader entries(summary.value);
  while (!entries.at_end()) {
    const auto start = entries.rest();
    const auto size = entries.take_counted(entries.byte() & 0xfU, 1);
    if (read_number(size) != 0) kept += start.substr(0, 1 + size.size());
  }
  if (entries.failed() || kept.size() == summary.value.size()) {
    out += summary.encoded;
  } else if (!kept.empty()) {
    append_parameter(out, ParameterId::content_summary, kept);
  }
}

[[gnu::noinline, gnu::flatten]] void append_flow_parameters(std::string& out, const MessageView& message,
                                                            const Transfer& transfer) {
  append_number_parameter(out, ParameterId::delivery_mode,
                          static_cast<std::uint8_t>(delivered_mode(message.envelope, transfer)), 1);
  append_number_parameter(out, ParameterId::message_id, transfer.id, 8);
  append_number_parameter(out, ParameterId::previous_message_id, transfer.previous_id, 8);
  append_number_parameter(out, ParameterId::flow_id, *transfer.flow_id, 4);
  if (transfer.redelivered) append_parameter(out, ParameterId::redelivered, {});

  std::string extended;
  if (transfer.redelivery_count) {
    append_number(extended, extended_redelivery_count, 2);
    append_number(extended, *transfer.redelivery_count, 4);
  }
  if (transfer.spooled_id != 0 && (transfer.spooled_id != transfer.id || transfer.always_has_spooled_id)) {
    append_number(extended, extended_spooled_id, 2);
    append_number(extended, transfer.spooled_id, 8);
  }
  for (Reader reader(message.parameters); !reader.at_end();) {
    const auto parameter = read_parameter(reader);
    if (parameter.id == ParameterId::extended) {
      extended += parameter.value;  // A header has one extended stream, so ours joins the publisher's.
    } else if (parameter.id == ParameterId::content_summary) {
      append_without_empty_parts(out, parameter);
    } else {
      out += parameter.encoded;
    }
  }
  if (!extended.empty()) append_parameter(out, ParameterId::extended, extended);
}

}  // namespace

std::string queue_topic(std::string_view queue_name) {
  return std::string(queue_name.starts_with(temporary_queue_prefix) ? "" : queue_topic_prefix).append(queue_name);
}

std::optional<std::string_view> queue_name_of(std::string_view topic) {
  if (topic.starts_with(queue_topic_prefix)) return topic.substr(queue_topic_prefix.size());
  if (topic.starts_with(temporary_queue_prefix)) return topic;
  return std::nullopt;
}

[[gnu::flatten]] Parsed<MessageFrame> parse_message(const Frame& frame, std::string& scratch) {
  const Header& header = frame.header;
  Parsed<MessageFrame> result;  // Filled in the caller's place: copying it would take longer than parsing.
  MessageFrame& parsed = *result;
  Envelope& envelope = parsed.message.envelope;
  envelope.mode = DeliveryMode::non_persistent;
  envelope.class_of_service = std::min<std::uint8_t>(header.class_of_service, 2);
  envelope.dmq_eligible = header.dmq_eligible;
  envelope.eliding_eligible = header.eliding_eligible;
  envelope.deliver_to_one = header.deliver_to_one;
  parsed.transfer.discard_indication = header.discard_indication;
  scratch.clear();
  for (Reader reader(frame.parameters); !reader.at_end();) take_parameter(read_parameter(reader), parsed, scratch);
  parsed.message.parameters = scratch;
  parsed.message.body = frame.body;

  if (!header.guaranteed) {
    envelope.mode = DeliveryMode::direct;
    parsed.transfer.flow_id.reset();
  } else if (!parsed.transfer.flow_id || parsed.transfer.id == 0) {
    result = Malformed{"a guaranteed message has no flow id or no message id"};
  }
  return result;
}

[[gnu::flatten]] void append_message_header(std::string& out, const MessageView& message, const Transfer& transfer) {
  const Envelope& envelope = message.envelope;
  FrameWriter frame(out, header_of(envelope, transfer.flow_id.has_value(), transfer.discard_indication));
  append_text_parameter(out, ParameterId::topic, message.topic);
  if (envelope.to_queue) {
    const auto name = queue_name_of(message.topic).value_or(message.topic);
    append_number_parameter(out, ParameterId::queue_name_offset,
                            ((message.topic.size() - name.size()) << 8U) | name.size(), 2);
  }
  if (envelope.priority) append_number_parameter(out, ParameterId::priority, *envelope.priority, 1);
  if (envelope.ttl_ms != 0) append_number_parameter(out, ParameterId::time_to_live, envelope.ttl_ms, 8);
  if (transfer.flow_id) {
    append_flow_parameters(out, message, transfer);
  } else if (!message.parameters.empty()) {
    out += message.parameters;
  }
  frame.finish_before(message.body.size());
}

}  // namespace smfsim::smf
