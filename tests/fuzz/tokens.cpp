// A login's OAuth tokens, and what an issuer says of them. The pieces are: letters that set up the profile; the token's
// header, claims and signature, each as it is before encoding; and the body of each answer that the issuer gives.
#include "fuzz/fuzz.hpp"
#include "protocol/text/encoding.hpp"
#include "sim/services/oauth/carriers.hpp"
#include "sim/services/oauth/trial.hpp"

namespace smfsim::fuzz {
namespace {

services::OauthProfile profile_of(std::string_view letters) {
  const auto has = [&](char letter) { return letters.find(letter) != std::string_view::npos; };
  const auto endpoint = [&](char letter) {
    return services::OauthEndpoint{has(letter) ? std::string("http://localhost/") + letter : "",
                                   std::chrono::seconds(1)};
  };
  const auto wanted = [&](char letter) { return has(letter) ? std::optional<std::string>("x") : std::nullopt; };
  services::OauthProfile profile{.name = "p",
                                 .issuer = has('d') ? "" : "x",
                                 .is_default = has('D'),
                                 .is_resource_server = has('r'),
                                 .parses_access_token = !has('o'),
                                 .discovery = endpoint('d'),
                                 .jwks = endpoint('k'),
                                 .userinfo = endpoint('u'),
                                 .introspection = endpoint('i'),
                                 .type = wanted('t'),
                                 .required_issuer = wanted('I'),
                                 .audience = wanted('a'),
                                 .scope = wanted('s'),
                                 .username_claim = "sub",
                                 .groups_claim = wanted('g').value_or(""),
                                 .splits_groups = has('G'),
                                 .disconnects = true};
  if (has('c')) profile.required_claims.emplace_back("x", "[1]");
  return profile;
}

}  // namespace

void try_token(std::string_view input) {
  std::ignore = services::tokens_in_password(input);
  std::ignore = services::tokens_in_authorization(input);
  std::ignore = services::Jwt::parse(input);
  constexpr std::size_t first_answer = 4;
  const auto pieces = pieces_of(input);
  if (pieces.size() < first_answer) return;

  const std::string token =
      text::to_base64(pieces[1]) + '.' + text::to_base64(pieces[2]) + '.' + text::to_base64(pieces[3]);
  std::size_t next = first_answer;
  // It answers for every URL, so nothing is dialled.
  services::Fetcher fetcher({.local = [&](const http::Request&) {
    return next < pieces.size() ? http::Response{.status = 200, .body = std::string(pieces[next++])}
                                : http::Response{.status = 404};
  }});
  services::KeptDocuments kept;
  const router::Clock clock;
  const services::OauthProfile profile = profile_of(pieces[0]);
  const auto verdict =
      services::Trial({profile}, {.id_token = token, .access_token = token}, fetcher, kept, clock).run();
  require(verdict.has_value(), "there is a verdict once the issuer has answered");
  require(verdict->failed_check == text::printable(verdict->failed_check), "a failed check is one line");
  require(verdict->failed_check.empty() != verdict->username.empty(), "a token that passes names a user, and no other");
  if (verdict->failed_check.empty() && !profile.jwks.url.empty() && profile.parses_access_token)
    require(!pieces[3].empty(), "no unsigned token passes a profile that has keys");
}

}  // namespace smfsim::fuzz
