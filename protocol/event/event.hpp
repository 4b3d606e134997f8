#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "protocol/event/catalog.hpp"
#include "protocol/event/rendering.hpp"
#include "protocol/event/time.hpp"

namespace smfsim::event {

// One event, raised by the simulator or read from a log.
struct Event {
  std::optional<Time> time;
  Severity severity = Severity::info;
  Scope scope = Scope::system;
  std::string name;
  std::string router;
  std::string vpn;           // Empty for a system event.
  std::string client;        // Empty for a system or VPN event.
  std::string text;          // What render() gives.
  std::string subscription;  // For a subscription event.
  std::string tag;           // The VPN's eventLogTag, or the system tag. Only logs show it.

  friend bool operator==(const Event&, const Event&) = default;
};

enum class TopicFormat : std::uint8_t { smf, mqtt };
enum class SubscriptionFormat : std::uint8_t { v1, v2 };

// Cut to the limits of a topic, if need be (a guess: the broker's way with long event topics is not documented).
std::string topic_of(const Event& event, TopicFormat format = TopicFormat::smf,
                     SubscriptionFormat subscription_format = SubscriptionFormat::v2);

// The $SYS/LOG topic that goes with a #LOG topic.
std::string sys_topic_of(std::string_view smf_topic);

// The binary attachment of the event's message, with its closing NUL.
std::string payload_of(const Event& event);

// The syslog facilities behind event.log and system.log.
enum class Facility : std::uint8_t { event = 19, system = 20 };

// system.log has the system and VPN events (the vendor's article; its event reference decides event by event).
bool belongs_in(Facility facility, const Event& event);

// A line of event.log or system.log, and an RFC 3164 record. Neither has a line end, nor any control character.
std::string log_line(const Event& event, Facility facility = Facility::event);
std::string syslog_record(const Event& event, Facility facility = Facility::event);

}  // namespace smfsim::event
