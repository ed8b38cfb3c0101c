add_layer(collectors USES model os http LINKS PkgConfig::pqxx PkgConfig::pq PkgConfig::mariadb PkgConfig::deflate)
