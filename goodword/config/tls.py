"""The keys of TLS that `[kafka]` and `[triton]` share."""

from goodword.config.section import Section


class Tls(Section, frozen=True, kw_only=True):
    tls: bool = False
    # PEM files. Naming any of them turns TLS on.
    ca_file: str | None = None
    certificate_file: str | None = None
    key_file: str | None = None

    def __post_init__(self) -> None:
        if bool(self.certificate_file) != bool(self.key_file):
            raise ValueError("certificate_file and key_file go together")
