#include "sim/router/core/message.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <new>

#include "protocol/selector/selector.hpp"

namespace smfsim::router {
namespace {

struct ToSelectorValue {
  template <class T>
  selector::Value operator()(const T& value) const {
    if constexpr (std::is_same_v<T, bool>) {
      return value;
    } else if constexpr (std::is_same_v<T, std::string>) {
      return std::string_view(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<double>(value);
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<std::int64_t>(value);
    } else {
      return {};
    }
  }
  template <class T>
  selector::Value operator()(const std::optional<T>& value) const {
    return value ? (*this)(*value) : selector::Value{};
  }
};

selector::Value look_up(std::string_view name, const Envelope& envelope, const Metadata& metadata) {
  const ToSelectorValue convert;
  if (name == "JMSCorrelationID") return convert(metadata.correlation_id);
  if (name == "JMSMessageID") return convert(metadata.application_message_id);
  if (name == "JMSType") return convert(metadata.application_message_type);  // A guess, as is the next.
  if (name == "JMSTimestamp") return convert(metadata.sender_timestamp_ms);
  if (name == "JMSPriority") return convert(envelope.priority);
  if (name == "JMSDeliveryMode") {
    return std::string_view(envelope.mode == DeliveryMode::persistent ? "PERSISTENT" : "NON_PERSISTENT");
  }
  const auto* property = smf::sdt::find(metadata.properties, name);
  return property == nullptr ? selector::Value{} : std::visit(convert, property->held);
}

}  // namespace

Message::Message(const Origin& origin, const MessageView& view, bool is_frame)
    : origin_(origin),
      envelope_(view.envelope),
      has_original_(!view.original.empty()),
      is_frame_(is_frame),
      topic_size_(static_cast<std::uint32_t>(view.topic.size())),
      parameters_size_(static_cast<std::uint32_t>(view.parameters.size())),
      body_size_(static_cast<std::uint32_t>(view.body.size())) {}

[[gnu::flatten]] MessagePtr Message::make(const Origin& origin, const MessageView& view) {
  const auto original_size = static_cast<std::uint32_t>(view.original.size());
  const bool is_frame = smf::direct_frame::suits(view) && !view.topic.starts_with(smf::queue_topic_prefix);
  const std::size_t size =
      is_frame ? smf::direct_frame::size_of(view) : view.topic.size() + view.parameters.size() + view.body.size();
  void* memory =
      ::operator new(sizeof(Message) + size + (original_size != 0 ? sizeof original_size + original_size : 0));
  char* const bytes = static_cast<char*>(memory) + sizeof(Message);
  if (is_frame) {
    smf::direct_frame::write(bytes, view);
  } else {
    char* next = bytes;
    for (const auto part : {view.topic, view.parameters, view.body}) next += part.copy(next, part.size());
  }
  if (original_size != 0) {
    std::memcpy(bytes + size, &original_size, sizeof original_size);
    view.original.copy(bytes + size + sizeof original_size, original_size);
  }
  return {new (memory) Message(origin, view, is_frame)};
}

std::string_view Message::original() const {
  const char* start = bytes() + body_offset() + body_size_;
  std::uint32_t size = 0;
  std::memcpy(&size, start, sizeof size);
  return {start + sizeof size, size};
}

void Message::destroy() const {
  this->~Message();
  ::operator delete(const_cast<Message*>(this));
}

bool selects(const selector::Selector& selector, const Message& message) {
  if (selector.empty()) return true;
  const Metadata metadata = smf::decode_metadata(message.view());
  return selector.matches([&](std::string_view name) { return look_up(name, message.envelope(), metadata); });
}

std::string payload_of(const MessageView& message) {
  Content content = smf::decode_content(message);
  return std::move(content.payload.empty() ? content.xml : content.payload);
}

std::optional<std::string> partition_key(const Message& message) {
  const Metadata metadata = decode_metadata(message.view());
  const auto* key = smf::sdt::find_as<std::string>(metadata.properties, "JMSXGroupID");
  return key != nullptr ? std::optional(*key) : std::nullopt;
}

}  // namespace smfsim::router
