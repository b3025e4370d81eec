#include "store/etcd/compressed_batch.h"

#include <boost/endian/conversion.hpp>
#include <zstd.h>

#include <array>

namespace berth::etcd {
namespace {

constexpr std::size_t kFrameBytes = 4 << 20;
constexpr std::size_t kLargestFrame = std::size_t{1} << 30;
constexpr std::uint32_t kDeletion = UINT32_MAX;
constexpr std::size_t kLengthBytes = 4;

/// Takes a length and that many bytes off the front. Returns false where they are not there.
bool take_field(std::string_view& frame, std::optional<std::string_view>& text) {
  if (frame.size() < kLengthBytes) return false;
  const std::uint32_t length = boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(frame.data()));
  frame.remove_prefix(kLengthBytes);
  text.reset();
  if (length == kDeletion) return true;
  text = frame.substr(0, length);
  frame.remove_prefix(text->size());
  return text->size() == length;
}

bool apply_frame(std::string_view frame, Records& records) {
  auto hint = records.end();  // Keys mostly come in order.
  for (std::optional<std::string_view> key, value; !frame.empty();) {
    if (!take_field(frame, key) || !key || !take_field(frame, value)) return false;
    const auto record = records.try_emplace(hint, std::string(*key));
    if (value) record->second = *value;
    hint = value ? std::next(record) : records.erase(record);
  }
  return true;
}

}  // namespace

void CompressedBatch::add(std::string_view key, std::optional<std::string_view> value) {
  add_field(key);
  add_field(value);
  if (frame_.size() >= kFrameBytes) close_frame();
}

void CompressedBatch::add_field(std::optional<std::string_view> text) {
  std::array<unsigned char, kLengthBytes> length{};
  boost::endian::store_little_u32(length.data(), text ? static_cast<std::uint32_t>(text->size()) : kDeletion);
  frame_.append(length.begin(), length.end());
  if (text) frame_ += *text;
}

void CompressedBatch::close_frame() {
  const std::size_t before = bytes_.size();
  bytes_.resize(before + ZSTD_compressBound(frame_.size()));
  bytes_.resize(before + ZSTD_compress(&bytes_[before], bytes_.size() - before, frame_.data(), frame_.size(), 1));
  raw_size_ += frame_.size();
  frame_.clear();
}

std::string CompressedBatch::finish() {
  if (!frame_.empty()) close_frame();
  return std::move(bytes_);
}

Result<std::size_t> CompressedBatch::unpack(std::string_view bytes, Records& records) {
  const auto damaged = invalid("it is damaged");
  std::size_t raw_size = 0;
  for (std::string frame; !bytes.empty(); raw_size += frame.size()) {
    const std::size_t packed = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
    const std::size_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
    if (ZSTD_isError(packed) != 0 || size > kLargestFrame) return damaged;
    frame.resize(size);
    if (ZSTD_decompress(frame.data(), size, bytes.data(), packed) != size || !apply_frame(frame, records))
      return damaged;
    bytes.remove_prefix(packed);
  }
  return raw_size;
}

}  // namespace berth::etcd
