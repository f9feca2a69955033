; chips: gfx90a gfx942 gfx950
; result: 0x42000000
v_mov_b32 v2, 0x3c003c00
v_mov_b32 v3, v2
s_nop 1 ; needs 2 wait states after 'v_mov_b32
v_mfma_f32_16x16x16f16 v[4:7], v[2:3], v[2:3], 0
v_mfma_f32_16x16x16f16 v[4:7], v[2:3], v[2:3], v[4:7]
s_nop 5
s_nop 4 ; wait states after 'v_mfma
v_mov_b32 v1, v7
