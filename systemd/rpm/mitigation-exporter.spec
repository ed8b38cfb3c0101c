# tools/package gives it the version and the portable .deb, whose files it takes.
%global unit mitigation_exporter.service
%global docs /usr/share/doc/%{name}
%global _binary_payload w6.xzdio
%global _binary_filedigest_algorithm 8
%global _build_id_links none
%global __os_install_post %{nil}
%global __requires_exclude_from ^/usr/share/

Name: mitigation-exporter
Version: %{package_version}
Release: 1
Summary: Prometheus exporter for the cost of CPU vulnerability mitigations
License: Apache-2.0 AND LGPL-2.1-or-later AND LGPL-2.1-only AND MIT AND BSD-3-Clause AND BSL-1.0 AND curl AND PostgreSQL AND Zlib AND blessing
Group: Applications/System
Requires(post): /usr/bin/systemd-sysusers

%description
%(cat %{description_file})

%install
dpkg-deb --extract %{deb} %{buildroot}
cd %{buildroot}
rm -r usr/share/lintian .%{docs}/changelog.gz .%{docs}/copyright .%{docs}/LICENSE
install -m 644 %{licence_file} .%{docs}/LICENSE

%files
%config(noreplace) /etc/default/mitigation_exporter
/usr/bin/mitigation_exporter
/usr/lib/systemd/system/%{unit}
/usr/lib/systemd/system-generators/mitigation_exporter-generator
/usr/lib/sysusers.d/mitigation_exporter.conf
/usr/share/bash-completion/completions/mitigation_exporter
/usr/share/man/man1/mitigation_exporter.1.gz
/usr/share/%{name}
%doc %{docs}

# A service that cannot start, as on a busy port, must not fail the transaction. One that was stopped stays so.
%post
systemd-sysusers mitigation_exporter.conf
if [ "$1" -eq 1 ]; then systemctl --quiet enable %{unit} || true; fi
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  if [ "$1" -eq 1 ]; then systemctl start %{unit} || true; else systemctl try-restart %{unit} || true; fi
fi

%preun
if [ "$1" -eq 0 ]; then
  systemctl --quiet disable %{unit} || true
  if [ -d /run/systemd/system ]; then systemctl stop %{unit} || true; fi
fi

# The history, which cannot be recorded again, is kept, and so is the user who owns it.
%postun
if [ "$1" -eq 0 ] && [ -d /run/systemd/system ]; then systemctl daemon-reload || true; fi

%changelog
* %{changelog_date} The mitigation_exporter project <nobody@mitigation-exporter.invalid> - %{version}-%{release}
- CHANGELOG.md says what to do on upgrading.
