; chips: gfx90a gfx942 gfx950
; result: (lane ^ 5) + (lane & 32 | lane + 3 & 31) * 256 + (lane + 1) % 64 * 65536 + (31 << 24) * (lane > 31)
ds_swizzle_b32 v2, v0 offset:swizzle(BITMASK_PERM, "ppipi")
ds_swizzle_b32 v3, v0 offset:swizzle(ROTATE, 0, 3)
ds_bpermute_b32 v4, v15, v0 offset:4
v_mov_b32 v5, 0
s_waitcnt lgkmcnt(0)
v_lshl_add_u32 v1, v3, 8, v2
v_lshl_add_u32 v1, v4, 16, v1
v_mov_b32_dpp v5, v0 row_bcast:31 row_mask:0xc
v_lshl_add_u32 v1, v5, 24, v1
