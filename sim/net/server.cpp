#include "sim/net/server.hpp"

#include <fmt/format.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <mutex>
#include <thread>

#include "sim/net/connection.hpp"
#include "sim/net/openssl.hpp"
#include "sim/net/sockets.hpp"
#include "sim/platform/system.hpp"

namespace smfsim::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void serve(Link link) {
  if (const Latency latency = link.listener->latency; latency.input.count() > 0 || latency.output.count() > 0) {
    link.channel = slowed(std::move(link.channel), link.host->io, latency);
  }
  if (!link.listener->make_session) return serve_http(std::move(link));
  if (link.peer.web_socket) return serve_web_socket(std::move(link));
  if (link.peer.compressed) link.channel = compressed(std::move(link.channel));
  serve_stream(std::move(link));
}

struct TlsSettings {
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context{SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  TrustedAuthorities authorities;
};

class Handshake final : public Connection {
 public:
  Handshake(Link link, Socket socket, std::shared_ptr<const TlsSettings> settings)
      : Connection(std::move(link)), settings_(std::move(settings)) {
    auto channel = tls_channel(std::move(socket), settings_->context.get());
    tls_ = channel.get();
    this->link().channel = std::move(channel);
  }

 private:
  void on_start() override {
    set_deadline(handshake_limit);
    bool asks = true;
    if (const auto& ask = link().listener->asks_for_certificate) host().stepper.step([&] { asks = ask(); });
    if (!asks) SSL_set_verify(tls_->ssl(), SSL_VERIFY_NONE, nullptr);
    tls_->handshake(true, while_open([this](ErrorCode error) {
                      if (error && !is_departure(error) && link().listener->on_tls_failure) {
                        host().stepper.step([&] { link().listener->on_tls_failure(link().peer, error.message()); });
                      }
                      if (error) return fail("the TLS handshake failed", error);
                      std::vector<std::string> authorities;
                      if (settings_->authorities && SSL_get0_peer_certificate(tls_->ssl()) != nullptr) {
                        host().stepper.step([&] { authorities = settings_->authorities(); });
                      }
                      describe_tls(tls_->ssl(), authorities, link().peer);
                      serve(hand_over());
                    }));
  }

  std::shared_ptr<const TlsSettings> settings_;
  TlsChannel* tls_ = nullptr;
};

struct Port {
  explicit Port(asio::io_context& io) : acceptor(io), pause(io) {}

  asio::basic_socket_acceptor<tcp, asio::io_context::executor_type> acceptor;
  asio::steady_timer pause;
  std::shared_ptr<const Listener> listener;
  std::atomic<bool> withdrawn = false;
  bool failing = false;
};

// An IPv4 client of a dual-stack port is shown as IPv4.
std::string address_of(const tcp::endpoint& endpoint) {
  const auto address = endpoint.address();
  if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address.to_string();
  return make_address_v4(asio::ip::v4_mapped, address.to_v6()).to_string();
}

ErrorCode open(Port& port, const tcp::endpoint& endpoint) {
  ErrorCode error;
  port.acceptor.open(endpoint.protocol(), error);
  if (error) return error;
  platform::close_on_exec(port.acceptor.native_handle());
  platform::allow_quick_rebinding(port.acceptor.native_handle());
  port.acceptor.bind(endpoint, error);
  if (!error) port.acceptor.listen(tcp::acceptor::max_listen_connections, error);
  return error;
}

}  // namespace

class Server::Loop {
 public:
  Loop(services::Stepper& stepper, Log log) : host_{io_, stepper, log ? std::move(log) : [](std::string_view) {}} {
    tick(Clock::now());
    thread_ = std::thread([this] { run(); });
    host_.thread = thread_.get_id();
  }

  void set_tls(std::shared_ptr<const TlsSettings> settings) {
    const std::scoped_lock lock(mutex_);
    tls_ = std::move(settings);
  }

  std::shared_ptr<const TlsSettings> tls() {
    const std::scoped_lock lock(mutex_);
    return tls_;
  }

  boost::system::result<std::uint16_t, BindError> listen(Listener listener) {
    const auto failure = [&](std::string_view why, bool port_unavailable = false) {
      return BindError{fmt::format("cannot listen on {} port {}: {}", listener.address, listener.port, why),
                       port_unavailable};
    };
    ErrorCode error;
    const auto address =
        asio::ip::make_address(listener.address == "localhost" ? "127.0.0.1" : listener.address, error);
    if (error) return failure("that is not an IP address");
    const std::scoped_lock lock(mutex_);
    if (stopped_) return failure("the server has stopped");
    if (listener.tls && !tls_) return failure("TLS is not set up");
    auto port = std::make_shared<Port>(io_);
    error = open(*port, {address, listener.port});
    if (error)
      return failure(error.message(), error == asio::error::address_in_use || error == asio::error::access_denied);

    const std::uint16_t number = port->acceptor.local_endpoint().port();
    port->listener = std::make_shared<const Listener>(std::move(listener));
    ports_.emplace(number, port);
    post([this, port] { accept(port); });
    return number;
  }

  void stop_listening(std::uint16_t number) {
    const std::scoped_lock lock(mutex_);
    while (auto entry = ports_.extract(number)) withdraw(entry.mapped());
  }

  void set_alarm(std::chrono::nanoseconds delay) {
    post([this, due = Clock::now() + std::min<std::chrono::nanoseconds>(delay, 24h * 365)] {
      if (host_.stopping) return;
      alarm_.expires_at(due);
      alarm_.async_wait([this](ErrorCode error) {
        if (!error) host_.stepper.step([] {});
      });
    });
  }

  void after(std::chrono::nanoseconds delay, std::function<void()> task) {
    post([this, delay, task = std::move(task)]() mutable {
      if (host_.stopping) return;
      const auto timer = timers_.emplace(timers_.end(), io_, delay);
      timer->async_wait([this, timer, task = std::move(task)](ErrorCode) mutable {
        timers_.erase(timer);
        host_.stepper.step([&] {
          const auto owned = std::exchange(task, nullptr);  // What it holds is released inside the step.
          if (!host_.stopping) owned();
        });
      });
    });
  }

  Host& host() { return host_; }

  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      if (std::exchange(stopped_, true)) return;
      for (const auto& entry : std::exchange(ports_, {})) withdraw(entry.second);
    }
    post([this] {
      host_.stopping = true;
      ticker_.cancel();
      alarm_.cancel();
      for (auto& timer : timers_) timer.cancel();
      while (!host_.connections.empty()) host_.connections.begin()->second->close();
    });
    thread_.join();
  }

 private:
  void post(std::function<void()> task) { asio::post(io_, std::move(task)); }

  void run() {
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::exception& fault) {
        host_.log(std::string("internal error: ") + fault.what());
      }
    }
  }

  void withdraw(const std::shared_ptr<Port>& port) {
    // Only the I/O thread may close the acceptor, but shutting it down frees the port now.
    port->withdrawn = true;
    platform::stop_listening(port->acceptor.native_handle());
    if (ErrorCode ignored; io_.get_executor().running_in_this_thread()) port->acceptor.close(ignored);
    post([port] {
      port->pause.cancel();
      port->acceptor.close();
    });
  }

  void accept(const std::shared_ptr<Port>& port) {
    if (port->withdrawn) return;
    port->acceptor.async_accept([this, port](ErrorCode error, Socket socket) {
      if (port->withdrawn) return;
      if (error) return pause(port, error);
      port->failing = false;
      accept(port);
      welcome(*port, std::move(socket));
    });
  }

  // Out of descriptors, most likely. New clients wait in the backlog until some are freed.
  void pause(const std::shared_ptr<Port>& port, ErrorCode error) {
    if (!std::exchange(port->failing, true)) {
      host_.log(fmt::format("cannot accept connections for now: {} (see ulimit -n)", error.message()));
    }
    port->pause.expires_after(50ms);
    port->pause.async_wait([this, port](ErrorCode) { accept(port); });
  }

  void welcome(const Port& port, Socket socket) {
    ErrorCode error;
    const auto local = socket.local_endpoint(error);
    const auto remote = socket.remote_endpoint(error);
    if (error) return;
    Link link{.host = &host_,
              .listener = port.listener,
              .peer = {.address = address_of(remote),
                       .port = remote.port(),
                       .local_address = address_of(local),
                       .local_port = local.port(),
                       .web_socket = port.listener->framing == Framing::web_socket,
                       .compressed = port.listener->framing == Framing::compressed}};
    if (port.listener->tls) return std::make_shared<Handshake>(std::move(link), std::move(socket), tls())->start();
    link.channel = tcp_channel(std::move(socket), read_buffer_);
    serve(std::move(link));
  }

  void tick(Clock::time_point last) {
    ticker_.expires_after(1s);
    ticker_.async_wait([this, last](ErrorCode) {
      if (host_.stopping) return;
      const auto now = Clock::now();
      tick(now);
      if (host_.connections.empty()) return;
      // Time spent stopped in a debugger is not silence on the clients' part.
      const auto elapsed = std::min(std::chrono::duration_cast<std::chrono::milliseconds>(now - last), 2000ms);
      host_.stepper.step([&] {
        for (const auto& entry : host_.connections) entry.second->on_tick(elapsed);
      });
    });
  }

  asio::io_context io_{1};
  Host host_;
  std::vector<char> read_buffer_ = std::vector<char>(read_buffer_bytes);
  asio::steady_timer ticker_{io_};
  asio::steady_timer alarm_{io_};
  std::list<asio::steady_timer> timers_;

  std::mutex mutex_;  // Guards the three members below.
  std::multimap<std::uint16_t, std::shared_ptr<Port>> ports_;
  std::shared_ptr<const TlsSettings> tls_;
  bool stopped_ = false;

  std::thread thread_;
};

Server::Server(services::Stepper& stepper, Log log) : loop_(std::make_unique<Loop>(stepper, std::move(log))) {}

// NOLINTNEXTLINE(bugprone-exception-escape): a thread that cannot be stopped must not outlive its state.
Server::~Server() { stop(); }

boost::system::result<void, std::string> Server::enable_tls(const Identity& identity, TrustedAuthorities authorities,
                                                            NewestTls newest) {
  auto settings = std::make_shared<TlsSettings>();
  settings->authorities = std::move(authorities);
  if (newest == NewestTls::v1_2) SSL_CTX_set_max_proto_version(settings->context.get(), TLS1_2_VERSION);
  auto outcome = set_up_server(settings->context.get(), identity);
  if (outcome.has_value()) loop_->set_tls(std::move(settings));
  return outcome;
}

boost::system::result<std::uint16_t, BindError> Server::listen(Listener listener) {
  return loop_->listen(std::move(listener));
}

void Server::stop_listening(std::uint16_t port) { loop_->stop_listening(port); }

void Server::set_alarm(std::chrono::nanoseconds delay) { loop_->set_alarm(delay); }

void Server::after(std::chrono::nanoseconds delay, std::function<void()> task) { loop_->after(delay, std::move(task)); }

std::unique_ptr<services::Outgoing> Server::dial(services::Callee callee, services::OutgoingObserver& observer) {
  return net::dial(loop_->host(), std::move(callee), observer);
}

void Server::stop() { loop_->stop(); }

}  // namespace smfsim::net
