#pragma once

#include <array>
#include <cstdint>

#include "sim/router/core/timers.hpp"

// Counters. SEMP's clearStats assigns a fresh struct.
namespace smfsim::router {

class Counter {
 public:
  void add(Instant now, std::uint64_t amount) {
    if (second_of(now) != second_) *this = rolled_to(now);
    total_ += amount;
    this_second_ += amount;
  }

  [[nodiscard]] std::uint64_t total() const { return total_; }
  // The last whole second, and a moving average over about a minute (the broker's window is a guess).
  [[nodiscard]] std::uint64_t rate(Instant now) const { return rolled_to(now).last_second_; }
  [[nodiscard]] std::uint64_t average_rate(Instant now) const {
    return static_cast<std::uint64_t>(rolled_to(now).average_);
  }

 private:
  static std::int64_t second_of(Instant now) { return now.time_since_epoch().count() / 1000; }
  [[nodiscard]] Counter rolled_to(Instant now) const;

  std::uint64_t total_ = 0;
  std::uint64_t this_second_ = 0;
  std::uint64_t last_second_ = 0;
  double average_ = 0;
  std::int64_t second_ = 0;
};

struct Volume {
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;

  void operator+=(Volume more) {
    messages += more.messages;
    bytes += more.bytes;
  }
};

struct Traffic {
  Counter messages;
  Counter bytes;

  void add(Instant now, Volume volume) {
    messages.add(now, volume.messages);
    bytes.add(now, volume.bytes);
  }
  void add(Instant now, std::uint64_t size) { add(now, {1, size}); }
};

// "Received" is from the client to the broker. A VPN's figures are the sums of its clients'.
struct TrafficStats {
  Traffic data_received, data_sent, control_received, control_sent;
  std::array<Volume, 3> received_by_mode, sent_by_mode;  // Of the data, in the order of DeliveryMode.
  std::uint64_t logins = 0;
  std::uint64_t received_discards = 0;
  std::uint64_t sent_discards = 0;  // Congestion.
};

struct BindStats {
  std::uint64_t requests = 0;
  std::uint64_t successes = 0;
  std::uint64_t disabled = 0;
  std::uint64_t invalid_selector = 0;
  std::uint64_t max_binds_exceeded = 0;
  std::uint64_t other_failures = 0;
};

// Why a publisher's messages were dropped.
struct PublishStats {
  std::uint64_t no_match = 0;
  std::uint64_t invalid_topic = 0;
  std::uint64_t too_big = 0;
  std::uint64_t acl_denied = 0;
  std::uint64_t queue_not_found = 0;
  std::uint64_t spool_over_quota = 0;
  std::uint64_t endpoint_over_quota = 0;
  std::uint64_t endpoint_disabled = 0;
  std::uint64_t no_local = 0;
  std::uint64_t low_priority = 0;
};

struct ClientStats {
  TrafficStats traffic;
  BindStats binds;
  PublishStats discards;
  std::uint64_t duplicate_logins_denied = 0;
};

struct VpnStats : TrafficStats {
  PublishStats discards;
  std::uint64_t duplicate_logins_denied = 0;
  std::uint64_t unauthenticated_logins_denied = 0;
  std::uint64_t logins_denied_by_acl = 0;
};

struct DeadLetterStats {
  std::uint64_t discarded = 0;
  std::uint64_t moved = 0;
  std::uint64_t move_failed = 0;
};

struct EndpointStats {
  Traffic spooled, delivered;
  BindStats binds;
  DeadLetterStats expired, redelivery_exceeded;
  std::uint64_t peak_bytes = 0;
  std::uint64_t deleted = 0;
  std::uint64_t redelivered = 0;
  std::uint64_t disabled_discards = 0;
  std::uint64_t over_quota_discards = 0;
  std::uint64_t too_big_discards = 0;
  std::uint64_t no_local_discards = 0;
  std::uint64_t low_priority_discards = 0;
  std::uint64_t last_spooled_id = 0;
  std::uint64_t lowest_acked_id = 0;
  std::uint64_t highest_acked_id = 0;
  std::uint64_t replays_started = 0;
  std::uint64_t replays_completed = 0;
  std::uint64_t replayed_delivered = 0;
  std::uint64_t replayed_acked = 0;
};

struct FlowStats {
  std::uint64_t delivered = 0;
  std::uint64_t acked = 0;
  std::uint64_t redelivered = 0;
  std::uint64_t redelivery_requests = 0;
  std::uint64_t window_closed = 0;
  std::uint64_t last_acked_id = 0;
  std::uint64_t selector_examined = 0;
  std::uint64_t selector_matched = 0;
};

struct PublisherStats {
  PublishStats discards;
  std::uint64_t messages = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t out_of_order = 0;
};

struct SessionStats {
  std::uint64_t commits = 0;
  std::uint64_t failed_commits = 0;
  std::uint64_t rollbacks = 0;
  std::uint64_t published = 0;
  std::uint64_t consumed = 0;
};

// A VPN's guaranteed messaging. Unlike a sum over its endpoints and flows, it does not fall when one of them goes.
struct SpoolStats {
  PublishStats discards;
  DeadLetterStats expired, redelivery_exceeded;
  SessionStats transactions;
  Counter binds;
  std::uint64_t received = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t out_of_order = 0;
  std::uint64_t spooled = 0;
  std::uint64_t delivered = 0;
  std::uint64_t redelivered = 0;
  std::uint64_t redelivery_requests = 0;
  std::uint64_t acked = 0;
  std::uint64_t deleted = 0;
  std::uint64_t selector_examined = 0;
  std::uint64_t selector_matched = 0;
  std::uint64_t sessions_opened = 0;
  std::uint64_t replays_started = 0;
  std::uint64_t replays_completed = 0;
  std::uint64_t replayed_delivered = 0;
  std::uint64_t replayed_acked = 0;
};

}  // namespace smfsim::router
