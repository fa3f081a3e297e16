#!/usr/bin/env node
import "../dist/lazy.js";
