#!/bin/sh
# Turns each line of the files into a C string and a comma.
exec sed -e '/^#pragma once/d' -e 's/[\\"?]/\\&/g' -e 's/.*/"&",/' "$@"
