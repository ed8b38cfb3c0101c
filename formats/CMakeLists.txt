add_layer(formats USES base LINKS PkgConfig::deflate fmt::fmt nlohmann_json::nlohmann_json)
