#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "sim/broker/core.hpp"
#include "sim/net/server.hpp"

namespace smfsim::detail {

// The certificate that a listening broker presents, and the authority that smfsim generates for it. Use it inside a
// step.
class TlsIdentities {
 public:
  TlsIdentities(Core& core, net::Server& server) : core_(core), server_(server) {}

  // Presents the options' certificate, or one that it generates for `host`. Throws Error.
  void set_up(const ListenOptions& options, const std::string& host);
  // The configuration's certificate comes before the options'. False if there is neither.
  text::Fallible<bool> present_best(const std::optional<net::Identity>& configured);
  void remove_files() const;

  [[nodiscard]] const std::optional<net::Identity>& authority() const { return authority_; }
  // Empty unless the authority is generated.
  [[nodiscard]] std::filesystem::path authority_file() const { return authority_ ? folder_ / "ca.pem" : ""; }

 private:
  text::Fallible<void> present(const net::Identity& identity);

  Core& core_;
  net::Server& server_;
  std::optional<net::Identity> authority_, own_;
  std::filesystem::path folder_;
};

}  // namespace smfsim::detail
