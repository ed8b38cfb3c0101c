#include "formats/gzip.hpp"

#include <libdeflate.h>

#include <memory>

namespace formats {

std::string gzip(std::string_view text) {
  constexpr int quickest = 1;
  const std::unique_ptr<libdeflate_compressor, decltype(&::libdeflate_free_compressor)> compressor{
      ::libdeflate_alloc_compressor(quickest), &::libdeflate_free_compressor};
  if (!compressor) throw std::bad_alloc{};
  std::string packed(::libdeflate_gzip_compress_bound(compressor.get(), text.size()), '\0');
  packed.resize(::libdeflate_gzip_compress(compressor.get(), text.data(), text.size(), packed.data(), packed.size()));
  return packed;
}

std::optional<std::string> gunzip(std::string_view packed, std::size_t limit) {
  // The format ends with the text's size, in four bytes with the lowest first.
  constexpr std::size_t size_bytes = 4;
  if (packed.size() < size_bytes) return std::nullopt;
  std::size_t size = 0;
  for (auto byte = packed.rbegin(); byte != packed.rbegin() + size_bytes; ++byte)
    size = size << 8U | static_cast<unsigned char>(*byte);
  if (size > limit) return std::nullopt;

  const std::unique_ptr<libdeflate_decompressor, decltype(&::libdeflate_free_decompressor)> decompressor{
      ::libdeflate_alloc_decompressor(), &::libdeflate_free_decompressor};
  if (!decompressor) throw std::bad_alloc{};
  std::string text(size, '\0');
  const auto result =
      ::libdeflate_gzip_decompress(decompressor.get(), packed.data(), packed.size(), text.data(), size, nullptr);
  return result == LIBDEFLATE_SUCCESS ? std::optional{std::move(text)} : std::nullopt;
}

}  // namespace formats
