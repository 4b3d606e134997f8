#include "sim/broker/tls_identities.hpp"

#include "sim/broker/extensions.hpp"
#include "sim/platform/system.hpp"

namespace smfsim::detail {

void TlsIdentities::set_up(const ListenOptions& options, const std::string& host) {
  const bool generated = options.tls_certificate.empty();
  authority_ = generated ? std::optional(net::make_authority()) : std::nullopt;
  own_ = generated ? net::issue_server_identity(*authority_, {host})
                   : or_throw(net::read_identity(options.tls_certificate.string(), options.tls_key.string()));
  or_throw(present(*own_));
  if (!generated) return;
  if (folder_.empty()) {
    try {
      folder_ = platform::make_private_folder(std::filesystem::temp_directory_path() / "smfsim-ca-");
    } catch (const std::system_error& error) {
      throw Error("cannot make a temporary folder for the certificate authority: " + error.code().message());
    }
  }
  write_file(authority_file(), authority_->certificate);
}

text::Fallible<bool> TlsIdentities::present_best(const std::optional<net::Identity>& configured) {
  const auto& identity = configured ? configured : own_;
  if (!identity) return false;
  if (const auto presented = present(*identity); !presented) return presented.error();
  return true;
}

text::Fallible<void> TlsIdentities::present(const net::Identity& identity) {
  const auto authorities = [this] {
    return std::vector{core_.semp.client_certificate_authorities(), authority_ ? authority_->certificate : ""};
  };
  // The vendor's tests show that 10.4 has no TLS 1.3. Its specifications allow for it in 10.25.11, and not in 10.11.
  const bool is_old = core_.router.options.version < router::Version{10, 25, 0, 0};
  const auto enabled = server_.enable_tls(identity, authorities, is_old ? net::NewestTls::v1_2 : net::NewestTls::v1_3);
  if (!enabled) return text::Failure{enabled.error()};
  return {};
}

void TlsIdentities::remove_files() const {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

}  // namespace smfsim::detail
