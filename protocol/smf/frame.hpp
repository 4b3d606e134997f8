#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/smf/bytes.hpp"

// An SMF frame: a 12-byte header, header parameters, and a body whose layout depends on the protocol.
namespace smfsim::smf {

inline constexpr unsigned frame_version = 3;
inline constexpr std::size_t fixed_header_bytes = 12;
inline constexpr std::size_t max_header_bytes = std::size_t{64} * 1024;
inline constexpr std::size_t max_direct_message_bytes = std::size_t{64} * 1024 * 1024;
inline constexpr std::size_t max_guaranteed_message_bytes = 30'000'000;
inline constexpr std::size_t max_frame_bytes = max_direct_message_bytes + max_header_bytes;

enum class Protocol : std::uint8_t {
  assured_control = 9,
  keep_alive = 11,
  client_control = 12,
  message = 13,
  jndi = 14,
  subscription = 15,
  assured_pass_through = 19,
};

struct Header {
  Protocol protocol = Protocol::message;
  bool discard_indication = false;
  bool eliding_eligible = false;
  bool deliver_to_one = false;
  bool guaranteed = false;
  bool dmq_eligible = false;
  std::uint8_t class_of_service = 0;  // 0 to 2; the APIs count from 1.
  std::uint8_t hops = 1;
};

// Lightweight parameters have ids of their own, here offset by 0x20.
enum class ParameterId : std::uint8_t {
  padding = 0x00,
  publisher_id = 0x01,
  priority = 0x03,
  user_data = 0x04,
  username = 0x06,
  password = 0x07,
  response = 0x08,
  delivery_mode = 0x10,
  message_id = 0x11,
  previous_message_id = 0x12,
  redelivered = 0x13,
  content_summary = 0x16,
  flow_id = 0x17,
  topic = 0x18,
  flow_redelivered = 0x19,
  time_to_live = 0x1c,
  extended = 0x1f,
  correlation_tag = 0x20,
  topic_name_offset = 0x21,
  queue_name_offset = 0x22,
  ack_immediately = 0x23,
};

struct Parameter {
  ParameterId id;
  std::string_view value;
  std::string_view encoded;  // With its id and length.
};

// Check `reader.failed()` afterwards.
Parameter read_parameter(Reader& reader);
std::optional<std::string_view> find_parameter(std::string_view parameters, ParameterId id);
// One of those inside the parameter `extended`. Empty if it is absent.
std::string_view find_extended_parameter(std::string_view parameters, unsigned id);
void append_parameter(std::string& out, ParameterId id, std::string_view value);
void append_number_parameter(std::string& out, ParameterId id, std::uint64_t value, std::size_t size);
void append_text_parameter(std::string& out, ParameterId id, std::string_view text);

struct Frame {
  Header header;
  std::string_view parameters;  // Well formed.
  std::string_view body;
  [[nodiscard]] std::size_t size() const { return fixed_header_bytes + parameters.size() + body.size(); }
};

// The first four bytes of a frame. Its two lengths follow.
inline void write_header_start(char* bytes, const Header& header) {
  const unsigned flags = (header.discard_indication ? 0x80U : 0U) | (header.eliding_eligible ? 0x40U : 0U) |
                         (header.deliver_to_one ? 0x20U : 0U) | (header.guaranteed ? 0x10U : 0U) |
                         (header.dmq_eligible ? 0x08U : 0U);
  const std::array start{static_cast<char>(flags | frame_version), static_cast<char>(header.protocol),
                         static_cast<char>(header.class_of_service << 4U), static_cast<char>(header.hops)};
  std::memcpy(bytes, start.data(), start.size());
}

inline void write_header_lengths(char* bytes, std::size_t header_bytes, std::size_t body_bytes) {
  auto* lengths = reinterpret_cast<unsigned char*>(bytes) + 4;
  boost::endian::store_big_u32(lengths, static_cast<std::uint32_t>(header_bytes));
  boost::endian::store_big_u32(lengths + 4, static_cast<std::uint32_t>(header_bytes + body_bytes));
}

// Builds a frame in place: append parameters to `out`, then finish with the body.
class FrameWriter {
 public:
  FrameWriter(std::string& out, const Header& header);
  void finish(std::string_view body);
  // For a body that the caller will append.
  void finish_before(std::size_t body_bytes);

 private:
  std::string* out_;
  std::size_t start_;
};

// Cuts a byte stream into frames. Whole frames are not copied, and a length reserves nothing before its bytes arrive.
class Framer {
 public:
  // `bytes` must stay valid until `next` has returned no frame. A frame is valid until the following call.
  void feed(std::string_view bytes);
  Parsed<std::optional<Frame>> next();

 private:
  void keep_remainder();

  std::string partial_;
  std::string_view unread_;
};

}  // namespace smfsim::smf
