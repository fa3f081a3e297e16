/**
 * The system calls that a sandbox may make, as `name:x86-64:arm64`. Arm64 lacks the older ones. Docker's
 * default profile allows each of them to a container with no capabilities: add none that it does not.
 */
const ALLOWED = {
  "reading and writing": `
    read:0:63 write:1:64 pread64:17:67 pwrite64:18:68 readv:19:65 writev:20:66 preadv:295:69 pwritev:296:70
    preadv2:327:286 pwritev2:328:287 lseek:8:62 sendfile:40:71 splice:275:76 tee:276:77 vmsplice:278:75
    copy_file_range:326:285 readahead:187:213 fadvise64:221:223 fallocate:285:47 truncate:76:45
    ftruncate:77:46 fsync:74:82 fdatasync:75:83 sync:162:81 syncfs:306:267 sync_file_range:277:84
    cachestat:451:451 io_setup:206:0 io_destroy:207:1 io_submit:209:2 io_cancel:210:3 io_getevents:208:4
    io_pgetevents:333:292`,
  descriptors: `
    open:2 openat:257:56 openat2:437:437 creat:85 close:3:57 close_range:436:436 dup:32:23 dup2:33
    dup3:292:24 fcntl:72:25 flock:73:32 ioctl:16:29 pipe:22 pipe2:293:59 memfd_create:319:279
    name_to_handle_at:303:264`,
  "files and folders": `
    stat:4 fstat:5:80 lstat:6 newfstatat:262:79 statx:332:291 statfs:137:43 fstatfs:138:44 statmount:457:457
    listmount:458:458 access:21 faccessat:269:48 faccessat2:439:439 getdents:78 getdents64:217:61
    getcwd:79:17 chdir:80:49 fchdir:81:50 mkdir:83 mkdirat:258:34 rmdir:84 mknod:133 mknodat:259:33 link:86
    linkat:265:37 symlink:88 symlinkat:266:36 readlink:89 readlinkat:267:78 unlink:87 unlinkat:263:35
    rename:82 renameat:264:38 renameat2:316:276`,
  "their attributes": `
    umask:95:166 chmod:90 fchmod:91:52 fchmodat:268:53 fchmodat2:452:452 chown:92 fchown:93:55 lchown:94
    fchownat:260:54 utime:132 utimes:235 futimesat:261 utimensat:280:88 getxattr:191:8 lgetxattr:192:9
    fgetxattr:193:10 setxattr:188:5 lsetxattr:189:6 fsetxattr:190:7 listxattr:194:11 llistxattr:195:12
    flistxattr:196:13 removexattr:197:14 lremovexattr:198:15 fremovexattr:199:16 setxattrat:463:463
    getxattrat:464:464 listxattrat:465:465 removexattrat:466:466`,
  "waiting for events": `
    select:23 pselect6:270:72 poll:7 ppoll:271:73 epoll_create:213 epoll_create1:291:20 epoll_ctl:233:21
    epoll_wait:232 epoll_pwait:281:22 epoll_pwait2:441:441 eventfd:284 eventfd2:290:19 inotify_init:253
    inotify_init1:294:26 inotify_add_watch:254:27 inotify_rm_watch:255:28`,
  memory: `
    brk:12:214 mmap:9:222 munmap:11:215 mremap:25:216 mprotect:10:226 msync:26:227 mincore:27:232
    madvise:28:233 mlock:149:228 mlock2:325:284 munlock:150:229 mlockall:151:230 munlockall:152:231
    mseal:462:462 membarrier:324:283 map_shadow_stack:453:453 pkey_alloc:330:289 pkey_free:331:290
    pkey_mprotect:329:288`,
  processes: `
    clone:56:220 fork:57 vfork:58 execve:59:221 execveat:322:281 exit:60:93 exit_group:231:94 wait4:61:260
    waitid:247:95 getpid:39:172 getppid:110:173 gettid:186:178 getpgid:121:155 setpgid:109:154 getpgrp:111
    getsid:124:156 setsid:112:157 pidfd_open:434:434 process_mrelease:448:448 prctl:157:167 arch_prctl:158
    personality:135:92 getrlimit:97:163 setrlimit:160:164 prlimit64:302:261 getrusage:98:165 times:100:153`,
  threads: `
    futex:202:98 futex_waitv:449:449 futex_wake:454:454 futex_wait:455:455 futex_requeue:456:456
    set_tid_address:218:96 set_robust_list:273:99 get_robust_list:274:100 rseq:334:293`,
  scheduling: `
    sched_yield:24:124 sched_getaffinity:204:123 sched_setaffinity:203:122 sched_getattr:315:275
    sched_setattr:314:274 sched_getparam:143:121 sched_setparam:142:118 sched_getscheduler:145:120
    sched_setscheduler:144:119 sched_get_priority_min:147:126 sched_get_priority_max:146:125
    sched_rr_get_interval:148:127 getpriority:140:141 setpriority:141:140 ioprio_get:252:31
    ioprio_set:251:30 getcpu:309:168`,
  signals: `
    kill:62:129 tkill:200:130 tgkill:234:131 pidfd_send_signal:424:424 pause:34 sigaltstack:131:132
    signalfd:282 signalfd4:289:74 restart_syscall:219:128 rt_sigaction:13:134 rt_sigprocmask:14:135
    rt_sigreturn:15:139 rt_sigpending:127:136 rt_sigsuspend:130:133 rt_sigtimedwait:128:137
    rt_sigqueueinfo:129:138 rt_tgsigqueueinfo:297:240`,
  time: `
    time:201 gettimeofday:96:169 clock_gettime:228:113 clock_getres:229:114 adjtimex:159:171
    clock_adjtime:305:266 nanosleep:35:101 clock_nanosleep:230:115 alarm:37 getitimer:36:102
    setitimer:38:103 timer_create:222:107 timer_delete:226:111 timer_gettime:224:108 timer_settime:223:110
    timer_getoverrun:225:109 timerfd_create:283:85 timerfd_gettime:287:87 timerfd_settime:286:86`,
  users: `
    getuid:102:174 geteuid:107:175 getresuid:118:148 getgid:104:176 getegid:108:177 getresgid:120:150
    getgroups:115:158 setuid:105:146 setreuid:113:145 setresuid:117:147 setfsuid:122:151 setgid:106:144
    setregid:114:143 setresgid:119:149 setfsgid:123:152 setgroups:116:159 capget:125:90 capset:126:91`,
  sockets: `
    socket:41:198 socketpair:53:199 bind:49:200 listen:50:201 accept:43:202 accept4:288:242 connect:42:203
    shutdown:48:210 getsockname:51:204 getpeername:52:205 getsockopt:55:209 setsockopt:54:208 sendto:44:206
    sendmsg:46:211 sendmmsg:307:269 recvfrom:45:207 recvmsg:47:212 recvmmsg:299:243`,
  "System V and POSIX IPC": `
    shmget:29:194 shmat:30:196 shmdt:67:197 shmctl:31:195 semget:64:190 semop:65:193 semtimedop:220:192
    semctl:66:191 msgget:68:186 msgsnd:69:189 msgrcv:70:188 msgctl:71:187 mq_open:240:180 mq_unlink:241:181
    mq_timedsend:242:182 mq_timedreceive:243:183 mq_notify:244:184 mq_getsetattr:245:185`,
  "debuggers and sanitizers": `
    ptrace:101:117 process_vm_readv:310:270 process_vm_writev:311:271 uretprobe:335`,
  "programs that confine themselves further": `
    seccomp:317:277 landlock_create_ruleset:444:444 landlock_add_rule:445:445 landlock_restrict_self:446:446`,
  "the machine": `
    uname:63:160 sysinfo:99:179 getrandom:318:278`,
};

export type Architecture = "x64" | "arm64";

/** The allowed calls' names, by their numbers. */
export function allowedCalls(architecture: Architecture): Map<number, string> {
  const entries = Object.values(ALLOWED).flatMap((group) => group.trim().split(/\s+/));
  return new Map(
    entries.flatMap((entry) => {
      const [name = "", x64, arm64] = entry.split(":");
      const number = { x64, arm64 }[architecture];
      return number ? [[Number(number), name] as const] : [];
    }),
  );
}
