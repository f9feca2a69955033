// Texture and surface objects, read and filtered in software, so that every target has them.
#pragma once
#include <heddle/op.h>
#include <heddle/texture_references.h>

namespace __heddle_sampling {

__device__ float widen(_Float16) __HEDDLE_OP("fcvt");

// T as an array of channels.
template <class T, class = void> struct Channels { typedef T Scalar; };
template <class T> struct Channels<T, decltype(void(T().x))> { typedef decltype(T().x) Scalar; };

template <class T> struct Texel {
  typedef typename Channels<T>::Scalar Scalar;
  static constexpr int count = sizeof(T) / sizeof(Scalar);
  static constexpr bool is_real = Scalar(0.5) != Scalar(0);
  Scalar channel[count];

  __device__ T whole() const {
    T value;
    memcpy(&value, channel, sizeof value);
    return value;
  }
};

// What a read through a reference to T gives.
template <class T, cudaTextureReadMode, int = Texel<T>::count> struct Read { typedef T Type; };
template <class T> struct Read<T, cudaReadModeNormalizedFloat, 1> { typedef float Type; };
template <class T> struct Read<T, cudaReadModeNormalizedFloat, 2> { typedef float2 Type; };
template <class T> struct Read<T, cudaReadModeNormalizedFloat, 4> { typedef float4 Type; };

// Objects do not change while a kernel runs.
__device__ inline __heddle_texture describe(unsigned long long object) {
  const __heddle_texture *from = (const __heddle_texture *)object;
  __heddle_texture texture;
  texture.data = (char *)__ldg((const size_t *)&from->data);
#pragma unroll
  for (int i = 0; i < 3; i++) {
    texture.pitch[i] = __ldg(&from->pitch[i]);
    texture.size[i] = __ldg(&from->size[i]);
    texture.address_mode[i] = (cudaTextureAddressMode)__ldg((const int *)&from->address_mode[i]);
  }
  texture.kind = (cudaChannelFormatKind)__ldg((const int *)&from->kind);
  texture.channel_count = __ldg(&from->channel_count);
  texture.channel_size = __ldg(&from->channel_size);
  texture.is_linear = __ldg(&from->is_linear);
  texture.scales_coordinates = __ldg(&from->scales_coordinates);
  texture.scales_values = __ldg(&from->scales_values);
#pragma unroll
  for (int i = 0; i < 4; i++) texture.border[i] = __ldg(&from->border[i]);
  return texture;
}

// Integers are widened by their sign, and 16-bit floats and normalised integers become floats.
__device__ inline unsigned read_narrow(const __heddle_texture &texture, const char *at) {
  bool is_byte = texture.channel_size == 1;
  if (texture.kind == cudaChannelFormatKindFloat) return __float_as_uint(widen(*(const _Float16 *)at));
  int value = is_byte ? *(const unsigned char *)at : *(const unsigned short *)at;
  int largest = is_byte ? 255 : 65535;
  if (texture.kind == cudaChannelFormatKindSigned) {
    value = is_byte ? (signed char)value : (short)value;
    largest /= 2;
  }
  return texture.scales_values ? __float_as_uint(fmaxf((float)value / largest, -1)) : value;
}

// -1 for the border.
__device__ inline int address(int i, int size, cudaTextureAddressMode mode) {
  if ((unsigned)i < (unsigned)size) return i;
  if (mode == cudaAddressModeClamp) return i < 0 ? 0 : size - 1;
  if (mode == cudaAddressModeBorder) return -1;
  int period = mode == cudaAddressModeWrap ? size : 2 * size;
  i = (i % period + period) % period;
  return i < size ? i : period - 1 - i;
}

template <class T> __device__ Texel<T> read(const __heddle_texture &texture, const int (&at)[3]) {
  typedef typename Texel<T>::Scalar Scalar;
  bool is_border = (at[0] | at[1] | at[2]) < 0;
  const char *element =
      texture.data + at[0] * texture.pitch[0] + at[1] * texture.pitch[1] + at[2] * texture.pitch[2];
  Texel<T> texel;
#pragma unroll
  for (int c = 0; c < Texel<T>::count; c++) {
    const char *channel = element + c * texture.channel_size;
    unsigned bits = is_border                    ? __float_as_uint(texture.border[c])
                    : c >= texture.channel_count ? 0
                    : texture.channel_size == 4  ? __ldg((const unsigned *)channel)
                                                 : read_narrow(texture, channel);
    texel.channel[c] = Texel<T>::is_real ? Scalar(__uint_as_float(bits)) : Scalar(bits);
  }
  return texel;
}

// The axes from `Axes` up are not sampled: their index is given, and is clamped.
template <class T, int Axes>
__device__ T sample(cudaTextureObject_t object, float x, float y, float z, int layer = 0) {
  const __heddle_texture texture = describe(object);
  bool is_linear = Texel<T>::is_real && texture.is_linear;
  float position[3] = {x, y, z}, weight[3] = {};
  int low[3] = {0, 0, address(layer, texture.size[2], cudaAddressModeClamp)}, high[3] = {};
#pragma unroll
  for (int i = 0; i < Axes; i++) {
    float scaled = texture.scales_coordinates ? position[i] * texture.size[i] : position[i];
    if (is_linear) scaled -= 0.5f;
    float whole = floorf(scaled);
    weight[i] = rintf((scaled - whole) * 256) / 256; // as in hardware, it has 8 fractional bits
    int index = min((int)whole, INT_MAX - 1);
    low[i] = address(index, texture.size[i], texture.address_mode[i]);
    if (is_linear) high[i] = address(index + 1, texture.size[i], texture.address_mode[i]);
  }
  if (!is_linear) return read<T>(texture, low).whole();
  Texel<T> sum = {};
#pragma unroll 1
  for (int corner = 0; corner < 1 << Axes; corner++) {
    int at[3] = {low[0], low[1], low[2]};
    float share = 1;
#pragma unroll
    for (int i = 0; i < Axes; i++) {
      if (corner >> i & 1) at[i] = high[i];
      share *= corner >> i & 1 ? weight[i] : 1 - weight[i];
    }
    if (share == 0) continue;
    Texel<T> texel = read<T>(texture, at);
#pragma unroll
    for (int c = 0; c < Texel<T>::count; c++) sum.channel[c] += share * texel.channel[c];
  }
  return sum.whole();
}

// Null outside the surface. `x` is in bytes.
template <class T>
__device__ T *locate(cudaSurfaceObject_t object, int x, int y, int z, cudaSurfaceBoundaryMode mode) {
  const __heddle_texture surface = describe(object);
  int at[3] = {x, y, z};
  int last[3] = {int(surface.pitch[1] - sizeof(T)), surface.size[1] - 1, surface.size[2] - 1};
#pragma unroll
  for (int i = 0; i < 3; i++) {
    if (at[i] >= 0 && at[i] <= last[i]) continue;
    if (mode == cudaBoundaryModeTrap) __trap();
    if (mode == cudaBoundaryModeZero) return nullptr;
    at[i] = at[i] < 0 ? 0 : last[i];
  }
  return (T *)(surface.data + at[0] + at[1] * surface.pitch[1] + at[2] * surface.pitch[2]);
}

} // namespace __heddle_sampling

template <class T> __device__ T tex1Dfetch(cudaTextureObject_t object, int x) {
  const __heddle_texture texture = __heddle_sampling::describe(object);
  const int at[3] = {x, 0, 0};
  return (unsigned)x < (unsigned)texture.size[0] ? __heddle_sampling::read<T>(texture, at).whole() : T();
}
template <class T> __device__ T tex1D(cudaTextureObject_t object, float x) {
  return __heddle_sampling::sample<T, 1>(object, x, 0, 0);
}
template <class T> __device__ T tex2D(cudaTextureObject_t object, float x, float y) {
  return __heddle_sampling::sample<T, 2>(object, x, y, 0);
}
template <class T> __device__ T tex3D(cudaTextureObject_t object, float x, float y, float z) {
  return __heddle_sampling::sample<T, 3>(object, x, y, z);
}
template <class T> __device__ T tex1DLayered(cudaTextureObject_t object, float x, int layer) {
  return __heddle_sampling::sample<T, 1>(object, x, 0, 0, layer);
}
template <class T>
__device__ T tex2DLayered(cudaTextureObject_t object, float x, float y, int layer) {
  return __heddle_sampling::sample<T, 2>(object, x, y, 0, layer);
}

// A cube's six faces are layers, and the direction's longest part chooses one.
template <class T>
__device__ T texCubemapLayered(cudaTextureObject_t object, float x, float y, float z, int layer) {
  const int axis = fabsf(z) >= fmaxf(fabsf(x), fabsf(y)) ? 2 : fabsf(y) >= fabsf(x);
  const float major = axis == 0 ? x : axis == 1 ? y : z;
  const float s = axis == 0 ? -z / major : x / (axis == 1 ? fabsf(major) : major);
  const float t = axis == 1 ? z / major : -y / fabsf(major);
  const int cubes = __heddle_sampling::describe(object).size[2] / 6;
  return tex2DLayered<T>(object, (s + 1) / 2, (t + 1) / 2,
                         6 * max(min(layer, cubes - 1), 0) + 2 * axis + (major < 0));
}
template <class T> __device__ T texCubemap(cudaTextureObject_t object, float x, float y, float z) {
  return texCubemapLayered<T>(object, x, y, z, 0);
}

// One channel of the four texels that filtering would blend, anticlockwise from the upper left.
template <class T>
__device__ T tex2Dgather(cudaTextureObject_t object, float x, float y, int channel = 0) {
  const __heddle_texture texture = __heddle_sampling::describe(object);
  const int left = (int)floorf((texture.scales_coordinates ? x * texture.size[0] : x) - 0.5f);
  const int low = (int)floorf((texture.scales_coordinates ? y * texture.size[1] : y) - 0.5f);
  __heddle_sampling::Texel<T> gathered;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const int at[3] = {
        __heddle_sampling::address(left + (i == 1 || i == 2), texture.size[0], texture.address_mode[0]),
        __heddle_sampling::address(low + (i < 2), texture.size[1], texture.address_mode[1])};
    gathered.channel[i] = __heddle_sampling::read<T>(texture, at).channel[channel & 3];
  }
  return gathered.whole();
}

// There are no mipmaps, so every level is the first.
template <class T> __device__ T tex1DLod(cudaTextureObject_t object, float x, float) {
  return tex1D<T>(object, x);
}
template <class T> __device__ T tex2DLod(cudaTextureObject_t object, float x, float y, float) {
  return tex2D<T>(object, x, y);
}
template <class T>
__device__ T tex3DLod(cudaTextureObject_t object, float x, float y, float z, float) {
  return tex3D<T>(object, x, y, z);
}

// Each also comes with its result as a first argument, and for a reference.
#define __HEDDLE_TEXTURE(name)                                                                     \
  template <class T, int Shape, cudaTextureReadMode Mode, class... A>                              \
  __device__ auto name(const __heddle_references::texture<T, Shape, Mode> &reference, A... at) {   \
    return name<typename __heddle_sampling::Read<T, Mode>::Type>(reference.__object, at...);       \
  }                                                                                                \
  __HEDDLE_INTO(name)
#define __HEDDLE_INTO(name)                                                                        \
  template <class T, class... A> __device__ void name(T *result, A... arguments) {                 \
    *result = name<T>(arguments...);                                                               \
  }
#define __HEDDLE_SURFACE(name, x, y, z, ...)                                                       \
  template <class T>                                                                               \
  __device__ T name##read(cudaSurfaceObject_t object, __VA_ARGS__,                                 \
                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                   \
    T *at = __heddle_sampling::locate<T>(object, x, y, z, mode);                                   \
    return at ? *at : T();                                                                         \
  }                                                                                                \
  template <class T>                                                                               \
  __device__ void name##write(T value, cudaSurfaceObject_t object, __VA_ARGS__,                    \
                              cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {               \
    if (T *at = __heddle_sampling::locate<T>(object, x, y, z, mode)) *at = value;                  \
  }                                                                                                \
  __HEDDLE_INTO(name##read)

__HEDDLE_TEXTURE(tex1Dfetch)
__HEDDLE_TEXTURE(tex1D)
__HEDDLE_TEXTURE(tex2D)
__HEDDLE_TEXTURE(tex3D)
__HEDDLE_TEXTURE(tex1DLayered)
__HEDDLE_TEXTURE(tex2DLayered)
__HEDDLE_TEXTURE(texCubemap)
__HEDDLE_TEXTURE(texCubemapLayered)
__HEDDLE_TEXTURE(tex1DLod)
__HEDDLE_TEXTURE(tex2DLod)
__HEDDLE_TEXTURE(tex3DLod)
__HEDDLE_INTO(tex2Dgather)
__HEDDLE_SURFACE(surf1D, x, 0, 0, int x)
__HEDDLE_SURFACE(surf2D, x, y, 0, int x, int y)
__HEDDLE_SURFACE(surf3D, x, y, z, int x, int y, int z)
__HEDDLE_SURFACE(surf1DLayered, x, 0, layer, int x, int layer)
__HEDDLE_SURFACE(surf2DLayered, x, y, layer, int x, int y, int layer)
__HEDDLE_SURFACE(surfCubemap, x, y, face, int x, int y, int face)
__HEDDLE_SURFACE(surfCubemapLayered, x, y, face, int x, int y, int face)
