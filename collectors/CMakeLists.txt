add_layer(collectors USES model os http formats LINKS PkgConfig::pqxx PkgConfig::pq PkgConfig::mariadb)
