add_layer(evidence USES model os http formats LINKS fmt::fmt nlohmann_json::nlohmann_json ${csv_library})
