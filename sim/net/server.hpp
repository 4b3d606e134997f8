#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/text/result.hpp"
#include "sim/net/certificates.hpp"
#include "sim/net/latency.hpp"
#include "sim/services/outgoing.hpp"
#include "sim/services/transport.hpp"

namespace smfsim::net {

// One line, with no line end. Called on the I/O thread, outside any step.
using Log = std::function<void(std::string_view line)>;

// Called inside a step. The session is destroyed inside one too, after its on_closed.
using SessionFactory = std::function<std::unique_ptr<services::StreamSession>(const router::Peer&, services::Wake)>;

using services::Framing;

// A stream service has `make_session`; an HTTP service has `handle_request` or `make_http_session`.
struct Listener {
  std::string address = "127.0.0.1";
  std::uint16_t port = 0;  // 0 takes a free one.
  bool tls = false;
  std::function<void(const router::Peer&, const std::string& reason)> on_tls_failure;  // Called inside a step.
  std::function<bool()> asks_for_certificate;  // Likewise, before each handshake. With none, it always does.

  Framing framing = Framing::plain;
  std::vector<std::string> subprotocols;  // A WebSocket is given the first of these that it offers.
  bool refuses_text_frames = false;
  SessionFactory make_session;

  services::HttpHandler handle_request;
  std::function<std::unique_ptr<services::HttpSession>(const router::Peer&, services::HangUp)> make_http_session;
  std::size_t max_body_bytes = std::size_t{64} << 20U;

  Latency latency;
  std::function<void()> on_http_polling;  // A WebSocket's port got a POST. Called inside a step.
};

struct BindError {
  std::string text;               // Names the address and the port.
  bool port_unavailable = false;  // It is in use, or needs privileges: another port would do.
};

// The PEM certificates of the authorities that clients' certificates may come from. Called inside a step, at each
// handshake in which a client sends one.
using TrustedAuthorities = std::function<std::vector<std::string>()>;

enum class NewestTls : std::uint8_t { v1_2, v1_3 };

// Every socket of a broker, on one thread that starts with the server. Any thread may make these calls, inside a
// step or not, except stop() and the destructor: they wait for the I/O thread, which takes steps.
class Server {
 public:
  Server(services::Stepper& stepper, Log log);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // Needed before the first TLS listener. A later call is for connections from then on. Returns what is wrong with the
  // identity, if anything is.
  boost::system::result<void, std::string> enable_tls(const Identity& identity, TrustedAuthorities authorities,
                                                      NewestTls newest = NewestTls::v1_3);

  // Returns the port, which accepts connections from now on.
  boost::system::result<std::uint16_t, BindError> listen(Listener listener);

  // Frees the port at once. Connections that came through it carry on.
  void stop_listening(std::uint16_t port);

  // Takes an empty step after `delay`, in place of any earlier alarm.
  void set_alarm(std::chrono::nanoseconds delay);

  // Runs `task` in a step of its own after `delay` of real time, unless the server stops first.
  void after(std::chrono::nanoseconds delay, std::function<void()> task);

  // Inside a step. The connection must be destroyed before the server stops.
  std::unique_ptr<services::Outgoing> dial(services::Callee callee, services::OutgoingObserver& observer);

  // Closes every port and connection, and ends the thread.
  void stop();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace smfsim::net
