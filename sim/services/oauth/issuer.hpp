#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "protocol/http/message.hpp"
#include "sim/router/state/router.hpp"
#include "sim/services/oauth/jwt.hpp"

namespace smfsim::services {

// The built-in authorization server. It gives a token to anyone who asks, and follows the broker's clock.
class Issuer {
 public:
  static constexpr std::string_view path = "/oauth";

  struct Issued {
    std::string access_token, id_token;
  };

  // `origin` is the URL of the port that serves it. This makes its key.
  Issuer(const router::Router& router, const std::string& origin) : router_(router), url_(origin + std::string(path)) {}

  [[nodiscard]] const std::string& url() const { return url_; }
  // A config file that makes the VPN "default" trust it.
  [[nodiscard]] std::string config() const;

  // Takes "subject", "expiresInS" and "claims". Throws BadJson.
  [[nodiscard]] Issued issue(Json& request) const;
  // None if the target, a path or a whole URL, is not one of its own.
  [[nodiscard]] std::optional<http::Response> serve(const http::Request& request) const;

 private:
  [[nodiscard]] std::int64_t now_s() const;
  [[nodiscard]] Json discovery() const;
  [[nodiscard]] http::Response grant(const http::Request& request) const;
  [[nodiscard]] std::optional<Json> claims_if_active(std::string_view token) const;

  const router::Router& router_;
  std::string url_;
  SigningKey key_;
};

}  // namespace smfsim::services
