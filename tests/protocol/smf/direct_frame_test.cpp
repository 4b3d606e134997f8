#include "protocol/smf/direct_frame.hpp"

#include <gtest/gtest.h>

namespace smfsim::smf {
namespace {

TEST(DirectFrame, IsWhatTheGeneralWriterGives) {
  for (const std::size_t topic_size : {0, 1, 250, 252, 253}) {
    for (unsigned choices = 0; choices < 256; ++choices) {
      const auto has = [&](unsigned bit) { return ((choices >> bit) & 1U) != 0; };
      const std::string topic(topic_size, 't');
      const MessageView message{.envelope = {.ttl_ms = has(0) ? 9U : 0U,
                                             .priority = has(1) ? std::optional<std::uint8_t>(200) : std::nullopt,
                                             .class_of_service = static_cast<std::uint8_t>(choices % 3),
                                             .to_queue = has(2),
                                             .dmq_eligible = has(3),
                                             .eliding_eligible = has(4),
                                             .deliver_to_one = has(5)},
                                .topic = topic,
                                .parameters = has(6) ? "\x04\x03u" : "",
                                .body = has(7) ? "body" : ""};
      ASSERT_EQ(direct_frame::suits(message), !has(0) && !has(2) && topic_size != 253);
      if (!direct_frame::suits(message)) continue;
      std::string expected;
      append_message(expected, message, {});
      std::string written(direct_frame::size_of(message), '?');
      direct_frame::write(written.data(), message);
      ASSERT_EQ(written, expected) << choices;
    }
  }
}

}  // namespace
}  // namespace smfsim::smf
