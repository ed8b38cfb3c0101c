#!/usr/bin/env bash
# Prepares what the portable program is built with: a compiler for glibc 2.28 in FOLDER/toolchain, and Debian 12's
# libraries as static ones in FOLDER/root. It does so again when Debian has updated any of them.
# usage: portable/libraries.sh FOLDER
set -euo pipefail
here=$(realpath "$(dirname "$0")")
mkdir -p "$1"
folder=$(realpath "$1")
root=$folder/root
sources=$folder/sources
say() { echo "portable: $*" >&2; }

# These packages have only headers, or a static library that needs no other that we would not want.
prebuilt=(libssl-dev libsqlite3-dev libcsv-dev libcrypt-dev libdeflate-dev libcap-dev libseccomp-dev zlib1g-dev
  libpqxx-dev libcli11-dev nlohmann-json3-dev libutfcpp-dev libboost1.74-dev linux-libc-dev)
# The others are built here, each by the function of its name, in this order.
rebuilt=(fmtlib spdlog prometheus-cpp civetweb yaml-cpp sqlitecpp libevent curl postgresql-15 mariadb)

# apt gets a state of its own, since the system's may be old and has no sources.
apt() {
  apt-get -qq -o "Dir::Etc::SourceList=$folder/apt/sources.list" -o "Dir::Etc::SourceParts=$folder/apt/none" \
    -o "Dir::State=$folder/apt" -o "Dir::State::status=/dev/null" -o "Dir::Cache=$folder/apt" \
    -o "APT::Sandbox::User=$(id -un)" "$@"
}

update_lists() {
  mkdir -p "$folder"/apt/{lists/partial,none}
  # shellcheck disable=SC2016  # apt fills these in
  apt-get indextargets --no-release-info --format='$(REPO_URI) $(RELEASE)' 'Component: main' |
    sed -n -E 's/.* bookworm(-security|-updates)?$/deb & main\ndeb-src & main/p' | sort -u >"$folder/apt/sources.list"
  if ! grep -q bookworm-security "$folder/apt/sources.list"; then
    say "this needs Debian 12, with bookworm-security among apt's sources"
    exit 1
  fi
  apt --error-on=any update
}

make_toolchain() {
  if [[ ! -x $folder/toolchain/bin/x86_64-conda-linux-gnu-g++ ]]; then
    if ! command -v micromamba >/dev/null; then
      say "this needs micromamba on the PATH, to get a compiler for glibc 2.28 from conda-forge"
      exit 1
    fi
    micromamba create --quiet --yes --prefix "$folder/toolchain" --override-channels --channel conda-forge \
      gxx_impl_linux-64=12 sysroot_linux-64=2.28 >&2
  fi
  # Or every host would look for libraries in this folder first, where some user of its own might put one.
  sed -i 's/%{!static:-rpath [^}]*}//' "$folder"/toolchain/lib/gcc/*/*/specs
}

# Each is built for /usr, so that no path of this machine is ever searched on another.
with_cmake() {
  cmake -S . -B built -G Ninja --toolchain "$here/toolchain.cmake" -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX=/usr \
    -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "$@"
  DESTDIR=$root cmake --build built --target install
}

fmtlib() { with_cmake -DFMT_DOC=OFF -DFMT_TEST=OFF; }
spdlog() { with_cmake -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF; }
prometheus-cpp() { with_cmake -D{ENABLE_PULL,ENABLE_PUSH,ENABLE_TESTING,USE_THIRDPARTY_LIBRARIES}=OFF; }
yaml-cpp() { with_cmake -DYAML_CPP_BUILD_{TESTS,TOOLS,CONTRIB}=OFF; }
sqlitecpp() { with_cmake -DSQLITECPP_{INTERNAL_SQLITE,RUN_CPPLINT,RUN_CPPCHECK}=OFF; }

civetweb() {
  with_cmake -DCIVETWEB_{ENABLE_CXX,DISABLE_CGI}=ON \
    -DCIVETWEB_{BUILD_TESTING,ENABLE_SSL,ENABLE_SERVER_EXECUTABLE,ENABLE_ASAN,ENABLE_DEBUG_TOOLS}=OFF
}

libevent() {
  with_cmake -DEVENT__LIBRARY_TYPE=STATIC -DEVENT__DISABLE_{TESTS,REGRESS,SAMPLES,BENCHMARK}=ON
}

# With no certificates of its own it asks OpenSSL, which asks host_paths.cpp.
curl() {
  with_cmake -D{HTTP_ONLY,CURL_USE_OPENSSL,CURL_CA_FALLBACK}=ON -DCURL_CA_{BUNDLE,PATH}=none \
    -D{BUILD_CURL_EXE,CURL_USE_LIBSSH2,CURL_USE_LIBPSL,USE_LIBIDN2,ENABLE_MANUAL}=OFF
}

postgresql-15() {
  CC=$folder/toolchain/bin/x86_64-conda-linux-gnu-gcc CPPFLAGS="-isystem $root/usr/include" \
    LDFLAGS="-L$root/usr/lib/x86_64-linux-gnu" LIBS="-ldl -pthread" ./configure --prefix=/usr --with-ssl=openssl \
    --includedir=/usr/include/postgresql --sysconfdir=/etc/postgresql-common --without-readline --without-zlib
  make -C src/backend generated-headers
  make -C src/port -j "$(nproc)" libpgport_shlib.a
  make -C src/common -j "$(nproc)" libpgcommon_shlib.a
  make -C src/interfaces/libpq -j "$(nproc)" SHLIB_PREREQS= libpq.a libpq.pc
  cp src/{port/libpgport_shlib,common/libpgcommon_shlib,interfaces/libpq/libpq}.a "$root/usr/lib"
  cp src/interfaces/libpq/libpq.pc "$root/usr/lib/pkgconfig"
  install -D -m 644 -t "$root/usr/include/postgresql" src/interfaces/libpq/libpq-fe.h src/include/{postgres,pg_config}_ext.h
}

mariadb() {
  cd libmariadb
  with_cmake -DWITH_SSL=OPENSSL -DWITH_EXTERNAL_ZLIB=ON -DWITH_{CURL,UNIT_TESTS}=OFF \
    -DMARIADB_UNIX_ADDR=/run/mysqld/mysqld.sock -DCLIENT_PLUGIN_{AUTH_GSSAPI_CLIENT,ZSTD}=OFF \
    -DCLIENT_PLUGIN_{DIALOG,CLIENT_ED25519,CACHING_SHA2_PASSWORD,SHA256_PASSWORD,MYSQL_CLEAR_PASSWORD}=STATIC
  rm "$root"/usr/lib/mariadb/libmariadb.so*
}

# note NAME VERSION COPYRIGHT_FILE: a library that is in the program. NAME is that of Debian's source package.
note() {
  echo "$1 $2" >"$root/held/$1"
  cp "$3" "$root/notices/$1"
}

unpack_prebuilt() {
  local package name
  for package in "$sources"/*.deb; do
    dpkg-deb --extract "$package" "$root"
    name=$(dpkg-deb --field "$package" Package)
    if [[ $name == linux-libc-dev ]]; then continue; fi  # None of the kernel's code is in the program.
    # Some have their notice only in the package of their shared library, which tools/setup has installed.
    # shellcheck disable=SC2016,SC2046  # dpkg fills in two words
    note $(dpkg-deb --show --showformat='${source:Package} ${source:Version}' "$package") \
      "/usr/share/doc/$name/copyright"
  done
  find "$root" -name '*.so' -delete
  cp -r "$root/usr/include/x86_64-linux-gnu/." "$root/usr/include"
  mkdir -p "$root/usr/lib/pkgconfig"
}

rebuild() {
  local tree=$folder/tree log=$folder/$1.log
  say "building $1"
  rm -rf "$tree"
  dpkg-source --extract --no-check "$sources/$1"_*.dsc "$tree" >"$log" 2>&1  # apt has checked it
  (cd "$tree"; "$1") >>"$log" 2>&1 &
  wait $! || { tail -30 "$log" >&2; say "$1 did not build; see $log"; exit 1; }
  note "$1" "$(dpkg-parsechangelog --file "$tree/debian/changelog" --show-field Version)" "$tree/debian/copyright"
  rm -rf "$tree"
}

update_lists
make_toolchain
wanted=$(
  apt --print-uris download "${prebuilt[@]}"
  apt --print-uris source "${rebuilt[@]}"
  cat "$here"/{libraries.sh,toolchain.cmake}
)
if [[ ! -e $root/made_from || $(<"$root/made_from") != "$wanted" ]]; then
  # The program is built anew too, as the new files carry their packages' old dates.
  rm -rf "$root" "$sources" "$folder/build"
  mkdir -p "$root"/{held,notices} "$sources"
  (cd "$sources" && apt download "${prebuilt[@]}" && apt --download-only source "${rebuilt[@]}") >&2
  unpack_prebuilt
  echo "$wanted" >"$root/made_from"
fi

export PORTABLE_FOLDER=$folder
export CFLAGS="-O2 -DNDEBUG -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fPIC -ffunction-sections -fdata-sections"
export CXXFLAGS=$CFLAGS
for library in "${rebuilt[@]}"; do
  if [[ ! -e $root/held/$library ]]; then rebuild "$library"; fi
done
