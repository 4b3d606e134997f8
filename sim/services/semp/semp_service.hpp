#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/http/message.hpp"
#include "protocol/text/result.hpp"
#include "sim/router/state/peer.hpp"

namespace smfsim::semp {
struct Script;
struct ScriptReport;
class Store;
}  // namespace smfsim::semp

namespace smfsim::services {

class Node;

struct ConfigError {
  std::string message;  // Names the source, the place and the cause.
};

// Boost.System looks for this when value() is called on a result that holds a ConfigError.
[[noreturn]] void throw_exception_from_error(const ConfigError& error, const boost::source_location&);

// SEMP for one broker. It holds only sessions: every object, stored ones too, lives in the node.
class SempService {
 public:
  explicit SempService(Node& node);
  ~SempService();

  // Everything under /SEMP, v2 and v1. The client's address goes into its session's id.
  http::Response handle(const http::Request& request, std::string_view client_address = "127.0.0.1",
                        std::optional<router::Side> side = {});
  // The same for callers in this process, who need no credentials.
  http::Response handle_as_admin(const http::Request& request);

  enum class Authority { unknown_user, other_user, global_admin };
  Authority authority_of(const http::Request& request);
  // From now on, "Authorization: Bearer" and this token is a global administrator's for authority_of().
  void trust_token(const std::string& token);

  // Applies a config file wholly or not at all. Warnings go to the router's log.
  boost::system::result<void, ConfigError> load_config(std::string_view text, std::string_view source_name);
  // The same for one that has been read.
  boost::system::result<void, ConfigError> load_document(nlohmann::json document, std::string_view source_name);
  // Runs a script in the broker's CLI language. Its problems stay for the conduct report.
  semp::ScriptReport run_script(const semp::Script& script);
  // A config file that gives this broker again, secrets included.
  std::string export_config();

  // What has been set although it has no effect, one line each, such as "/msgVpns/default: dmrEnabled".
  std::vector<std::string> stored_only_settings();

  // The reply to a SEMP v1 request that a client of that VPN published to #SEMP/<router>/SHOW.
  // Nothing if the VPN does not allow SEMP over the message bus.
  std::optional<std::string> answer_on_bus(std::string_view vpn, std::string_view request);
  // The reply to a JMS client's JNDI lookup, both in XML. Nothing if JNDI is off in that VPN.
  std::optional<std::string> answer_jndi(std::string_view vpn, std::string_view request);

  // For a service that reads settings which the router does not hold.
  semp::Store& store();

  // Whether pages of any origin may use SEMP.
  bool allows_any_origin();

  // The PEM text of every configured authority for client certificates.
  std::string client_certificate_authorities();
  // The same for the servers that delivery points call.
  std::string domain_certificate_authorities();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace smfsim::services
