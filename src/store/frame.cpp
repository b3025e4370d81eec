#include "store/frame.h"

#include <boost/endian/conversion.hpp>
#include <zstd.h>

#include <array>
#include <memory>
#include <new>

namespace berth::frame {
namespace {

constexpr std::size_t kLargestFrame = std::size_t{1} << 30;
constexpr std::uint32_t kDeletion = UINT32_MAX;
constexpr std::size_t kLengthBytes = 4;

void append_field(std::string& writes, std::optional<std::string_view> text) {
  std::array<char, kLengthBytes> length{};
  boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(length.data()),
                                  text ? static_cast<std::uint32_t>(text->size()) : kDeletion);
  writes.append(length.data(), length.size());
  if (text) writes += *text;
}

/// Takes a length and that many bytes off the front. Returns false where they are not there.
bool take_field(std::string_view& writes, std::optional<std::string_view>& text) {
  if (writes.size() < kLengthBytes) return false;
  const std::uint32_t length = boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(writes.data()));
  writes.remove_prefix(kLengthBytes);
  text.reset();
  if (length == kDeletion) return true;
  text = writes.substr(0, length);
  writes.remove_prefix(text->size());
  return text->size() == length;
}

}  // namespace

void append_write(std::string& writes, WriteView write) {
  append_field(writes, write.key);
  append_field(writes, write.value);
}

std::optional<WriteView> take_write(std::string_view& writes) {
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;
  if (!take_field(writes, key) || !key || !take_field(writes, value)) return std::nullopt;
  return WriteView{*key, value};
}

void compress_onto(std::string& bytes, std::string_view writes, Level level) {
  thread_local const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, static_cast<int>(level));
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t before = bytes.size();
  bytes.resize(before + ZSTD_compressBound(writes.size()));
  const std::size_t size =
      ZSTD_compress2(context.get(), &bytes[before], bytes.size() - before, writes.data(), writes.size());
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();  // With room for the bound, nothing else can fail.
  bytes.resize(before + size);
}

bool take_frame(std::string_view& bytes, std::string& writes) {
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  const std::size_t packed = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
  const std::size_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (ZSTD_isError(packed) != 0 || size > kLargestFrame) return false;
  writes.resize(size);
  const bool is_whole = ZSTD_decompressDCtx(context.get(), writes.data(), size, bytes.data(), packed) == size;
  bytes.remove_prefix(packed);
  return is_whole;
}

}  // namespace berth::frame
