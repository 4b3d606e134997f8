#pragma once

#include <cstddef>

#include "protocol/smf/message.hpp"

// The usual direct message, written once as the frame that every subscriber gets: the same bytes as append_message()
// gives. Its topic, parameters and body stay whole inside it, so that it need not be kept twice.
namespace smfsim::smf::direct_frame {

inline constexpr std::size_t bytes_before_topic = fixed_header_bytes + 2;

inline bool suits(const MessageView& message) {
  constexpr std::size_t longest_topic = 252;  // With a one-byte length.
  const Envelope& envelope = message.envelope;
  return envelope.mode == DeliveryMode::direct && !envelope.to_queue && envelope.ttl_ms == 0 &&
         message.topic.size() <= longest_topic;
}

// Its NUL, and perhaps a priority.
inline std::size_t bytes_after_topic(const Envelope& envelope) { return envelope.priority ? 4 : 1; }

inline std::size_t size_of(const MessageView& message) {
  return bytes_before_topic + message.topic.size() + bytes_after_topic(message.envelope) + message.parameters.size() +
         message.body.size();
}

inline void write(char* bytes, const MessageView& message) {
  const auto put = [&](std::string_view part) { bytes += part.copy(bytes, part.size()); };
  const auto put_byte = [&](auto value) { *bytes++ = static_cast<char>(value); };
  write_header_lengths(bytes, size_of(message) - message.body.size(), message.body.size());
  write_header_start(bytes, header_of(message.envelope, false, false));
  bytes += fixed_header_bytes;
  put_byte(ParameterId::topic);
  put_byte(message.topic.size() + 3);
  put(message.topic);
  put_byte(0);
  if (const auto priority = message.envelope.priority) {
    put_byte(ParameterId::priority);
    put_byte(3);
    put_byte(*priority);
  }
  put(message.parameters);
  put(message.body);
}

}  // namespace smfsim::smf::direct_frame
