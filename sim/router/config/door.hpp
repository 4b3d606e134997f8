#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "protocol/event/catalog.hpp"

// All that the router knows of the doors that clients come in by. The services fill these in.
namespace smfsim::router {

// How a protocol and its client libraries behave, where that matters to the router.
struct Manners {
  bool follows_alias = false;       // Its logins name a VPN, so a disabled one can send them on.
  bool hashes_username = false;     // Its inbox has a level for the username.
  bool is_brokers_own = false;      // It needs no password, and has a username that starts with '#'.
  bool resumes_publishing = false;  // A returning client carries on with its publisher flow.
  bool has_client_id = false;       // The id that a client gives itself is $client-id to an ACL.
  bool forgets = false;             // At a clear it drops all that it has received, which no client library does.
  // What chaos may do to it.
  bool reconnects = true;
  bool resends_unanswered = false;      // On the same connection, and without the message being stored twice.
  bool takes_live_redeliveries = true;  // A message may come again on the connection that has had it.
  event::Id connect_event = event::Id::client_client_connect;
  event::Id disconnect_event = event::Id::client_client_disconnect;
};

// Numbers the switches that open and shut doors. Two doors may share one.
using SwitchId = std::uint8_t;

template <class T>
using PerDoor = std::array<T, 16>;

struct Door {
  SwitchId switch_id = 0;
  Manners manners;
};

// When a TLS handshake asks the client for a certificate. A browser with none gives up if it is asked.
enum class CertificateRequest : std::uint8_t { when_enabled, always, never };

struct DoorSettings {
  bool enabled = true;
  CertificateRequest certificate_request = CertificateRequest::when_enabled;
  std::uint64_t port = 0;  // Only for a door whose port belongs to the VPN.
};

// For a door whose port belongs to a VPN. It starts shut, except in the VPN "default".
struct OwnPort {
  SwitchId switch_id = 0;
  std::uint16_t stock_port = 0;
  std::string_view name;  // For refusals.
};

}  // namespace smfsim::router
