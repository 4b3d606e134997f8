#pragma once

#include <algorithm>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/smf/content.hpp"
#include "protocol/smf/direct_frame.hpp"
#include "protocol/smf/message.hpp"
#include "sim/router/core/timers.hpp"

namespace smfsim::selector {
class Selector;
}

namespace smfsim::router {

// Whichever door a message comes by, it is kept in the broker's native encoding. Only this file and its source know
// that.
using smf::Content;
using smf::decode_metadata;
using smf::DeliveryMode;
using smf::encode_message;
using smf::EncodedMessage;
using smf::Envelope;
using smf::max_direct_message_bytes;
using smf::max_guaranteed_message_bytes;
using smf::MessageView;
using smf::Metadata;
using smf::queue_name_of;
using smf::temporary_queue_prefix;
using smf::topic_of;

// Rises over the life of a broker, across restarts and resets: clients drop what looks like a duplicate.
using MessageId = std::uint64_t;

class Message;
using MessagePtr = boost::intrusive_ptr<const Message>;

// One allocation, shared by every queue and subscriber that has it. Counted without atomics, so pointers to it
// are copied and destroyed only under the simulation's lock.
class Message {
 public:
  struct Origin {
    MessageId id = 0;
    MessageId published_id = 0;  // Differs on a copy, such as a dead message.
    Instant published_at;
    std::uint32_t publisher_id = 0;  // The client's id; 0 for the broker itself.
    bool was_dmq_eligible = false;   // A dead message loses the flag itself.
    bool is_dead = false;
    bool may_be_of_loop = false;  // It was published at the end of a long chain of causes: see Budget.
  };

  static MessagePtr make(const Origin& origin, const MessageView& view);

  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;

  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] MessageId id() const { return origin_.id; }
  [[nodiscard]] const Envelope& envelope() const { return envelope_; }
  [[nodiscard]] std::string_view topic() const {
    return {bytes() + (is_frame_ ? smf::direct_frame::bytes_before_topic : 0), topic_size_};
  }
  [[nodiscard]] MessageView view() const {
    const char* body = bytes() + body_offset();
    return {envelope_,
            topic(),
            {body - parameters_size_, parameters_size_},
            {body, body_size_},
            has_original_ ? original() : std::string_view()};
  }
  // What a direct subscriber gets in the native encoding, unless it follows a discard. Empty if it is not kept so.
  [[nodiscard]] std::string_view direct_frame() const { return {bytes(), is_frame_ ? body_offset() + body_size_ : 0}; }

  // What it counts against quotas: payload and properties, without topic or transport header [forum; exactly: guess].
  // The larger form counts, so that the quotas bound an original too.
  [[nodiscard]] std::uint64_t spool_size() const {
    return has_original_ ? std::max<std::uint64_t>(body_size_, original().size()) : body_size_;
  }
  [[nodiscard]] std::uint64_t wire_size() const {
    return smf::fixed_header_bytes + topic_size_ + parameters_size_ + body_size_;
  }

  // It counts once against its VPN, however many endpoints hold it. True for the first to hold it and the last to let
  // go.
  [[nodiscard]] bool hold() const { return endpoints_++ == 0; }
  [[nodiscard]] bool let_go() const { return --endpoints_ == 0; }

 private:
  Message(const Origin& origin, const MessageView& view, bool is_frame);
  ~Message() = default;

  [[nodiscard]] const char* bytes() const { return reinterpret_cast<const char*>(this + 1); }
  [[nodiscard]] std::size_t body_offset() const {
    namespace frame = smf::direct_frame;
    return (is_frame_ ? frame::bytes_before_topic + frame::bytes_after_topic(envelope_) : 0) + topic_size_ +
           parameters_size_;
  }
  // It follows the body, after its size, so that other messages spend no bytes on it.
  [[nodiscard]] std::string_view original() const;
  void destroy() const;

  friend void intrusive_ptr_add_ref(const Message* message) { ++message->references_; }
  friend void intrusive_ptr_release(const Message* message) {
    if (--message->references_ == 0) message->destroy();
  }

  Origin origin_;
  [[no_unique_address]] Envelope envelope_;  // What follows starts in its padding.
  bool has_original_;
  bool is_frame_;  // Otherwise its parts lie end to end, which takes less room in a spool.
  std::uint32_t topic_size_;
  std::uint32_t parameters_size_;
  std::uint32_t body_size_;
  mutable std::uint32_t references_ = 0;
  mutable std::uint32_t endpoints_ = 0;
};

bool selects(const selector::Selector& selector, const Message& message);
// What an application would call its payload, wherever in the body that is.
std::string payload_of(const MessageView& message);
std::optional<std::string> partition_key(const Message& message);

}  // namespace smfsim::router
