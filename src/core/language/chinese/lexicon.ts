// Chinese words for things, in simplified characters, with the English that the models know them by.
// Each entry is the English, and then its Chinese words. Those of Taiwan and Hong Kong are among them.

const entriesOf = (text: string): [chinese: string, english: string][] =>
  text.split(',').flatMap((entry) => {
    const [, english, words] = /([a-z][a-z -]*) (.*)/s.exec(entry)!;
    return words.split(/\s+/).map((word): [string, string] => [word, english]);
  });

const PEOPLE_AND_ANIMALS = `
  person 人 行人 路人 人员 人们 客人 顾客 访客 同事, man 男人 男士 男子 男的 先生 男生, woman 女人 女士 女子 女的 小姐 女生,
  child 孩子 小孩 小孩子 儿童 小朋友, boy 男孩 男孩子, girl 女孩 女孩子, baby 婴儿 宝宝, old person 老人 老年人,
  worker 工人 员工 工作人员, doctor 医生, nurse 护士, guard 保安, waiter 服务员, cook 厨师, hand 手,
  dog 狗 犬 狗狗, cat 猫 猫咪, bird 鸟, fish 鱼, horse 马, rabbit 兔子 兔, duck 鸭子 鸭, bear 熊, dinosaur 恐龙,
  robot 机器人, robot arm 机械臂 机械手 机械手臂 机器臂, robot vacuum 扫地机器人 扫地机, drone 无人机`;

const BUILDING = `
  door 门 房门 门口 大门, doorway 门洞 门框, front door 前门, back door 后门, side door 侧门, gate 闸门 栅栏门,
  entrance 入口, exit 出口, gap 缝隙 空隙 间隙 缺口, door handle 门把手 门把, handle 把手, lock 锁, window 窗 窗户 窗子 窗口,
  windowsill 窗台, wall 墙 墙壁 墙面, pillar 柱子 立柱 柱, staircase 楼梯, step 台阶, elevator 电梯, escalator 扶梯, ramp 斜坡 坡道,
  railing 栏杆 扶手, fence 围栏 栅栏 护栏, partition 隔板 隔断 屏风, fireplace 壁炉, radiator 暖气 暖气片 散热器,
  pipe 管子 管道 水管, light switch 开关 电灯开关 灯开关, power socket 插座, button 按钮, sign 标志 标牌 指示牌 牌子 标识 告示牌,
  exit sign 出口标志, obstacle 障碍 障碍物, kitchen 厨房, living room 客厅, bedroom 卧室, bathroom 卫生间 洗手间 厕所 浴室,
  dining room 餐厅 饭厅, study 书房, balcony 阳台, office 办公室, meeting room 会议室, lab 实验室, warehouse 仓库,
  storeroom 储藏室, workshop 车间, corridor 走廊 过道, aisle 通道, lobby 大厅 大堂, room 房间, garage 车库,
  reception desk 前台 接待台, charging station 充电桩 充电站 充电座, dock 停靠点`;

const FURNITURE = `
  chair 椅子 椅 座椅 靠背椅 餐椅, office chair 办公椅 转椅 电脑椅, armchair 扶手椅 单人沙发, folding chair 折叠椅,
  rocking chair 摇椅, wheelchair 轮椅, stool 凳子 凳 板凳, bar stool 吧台椅 高脚凳, bench 长椅 长凳, seat 座位,
  sofa 沙发 梳化, bean bag 懒人沙发, cushion 靠垫 抱枕 靠枕 坐垫 垫子, table 桌子 桌 台子 桌面, dining table 餐桌 饭桌,
  coffee table 茶几 咖啡桌, desk 书桌 办公桌 写字台 电脑桌 课桌, conference table 会议桌, workbench 工作台, counter 柜台 吧台,
  kitchen counter 台面 厨房台面 料理台 流理台, lectern 讲台, dressing table 梳妆台, bed 床, crib 婴儿床, mattress 床垫,
  pillow 枕头, blanket 毯子 毛毯, quilt 被子, nightstand 床头柜, cabinet 柜子 柜 橱柜 储物柜, filing cabinet 文件柜 档案柜,
  wardrobe 衣柜 衣橱, tv stand 电视柜, chest of drawers 五斗柜 斗柜, drawer 抽屉, locker 置物柜 更衣柜, safe 保险柜 保险箱,
  shelf 架子 搁板 置物架, rack 货架 架, bookcase 书架 书柜, coat rack 衣帽架, hanger 衣架, carpet 地毯, mat 地垫 门垫,
  curtain 窗帘 帘子, blinds 百叶窗, mirror 镜子, clock 钟 时钟 挂钟 钟表, alarm clock 闹钟, painting 画 油画 挂画,
  picture frame 相框 画框, photo 照片 相片, poster 海报, calendar 日历 挂历 月历 台历, map 地图, lamp 灯 电灯 灯具,
  desk lamp 台灯, floor lamp 落地灯 立灯, ceiling light 吊灯 顶灯, light bulb 灯泡, candle 蜡烛, vase 花瓶,
  potted plant 盆栽 盆栽植物 绿植, plant 植物, flower pot 花盆, flower 花 鲜花 花朵, tree 树, cactus 仙人掌, statue 雕像 雕塑,
  fish tank 鱼缸, piano 钢琴, guitar 吉他, drum 鼓, flag 旗子 旗帜, tent 帐篷, treadmill 跑步机`;

const APPLIANCES = `
  refrigerator 冰箱 电冰箱 雪柜, freezer 冰柜, microwave 微波炉, oven 烤箱, stove 炉子 灶台 炉灶 燃气灶 瓦斯炉,
  range hood 油烟机 抽油烟机, dishwasher 洗碗机, washing machine 洗衣机, dryer 烘干机, toaster 烤面包机 面包机,
  rice cooker 电饭煲 电饭锅 电锅, kettle 水壶 烧水壶 热水壶 电水壶, coffee machine 咖啡机, blender 搅拌机 榨汁机,
  water dispenser 饮水机, vending machine 售货机 自动售货机 贩卖机 自动贩卖机, air conditioner 空调 冷气 冷气机,
  air purifier 空气净化器, humidifier 加湿器, heater 取暖器, fan 风扇 电风扇 电扇, vacuum cleaner 吸尘器, iron 熨斗,
  hair dryer 吹风机, sink 水槽 水池 洗手池 洗手台 洗碗池, tap 水龙头, toilet 马桶, bathtub 浴缸, shower 淋浴 花洒,
  television 电视 电视机, computer monitor 显示器 显示屏, screen 屏幕 萤幕 荧幕, computer 电脑 计算机 台式机 台式电脑 主机,
  laptop 笔记本电脑 笔电 手提电脑 笔记型电脑, tablet 平板 平板电脑, keyboard 键盘, computer mouse 鼠标 滑鼠, mouse pad 鼠标垫,
  printer 打印机 印表机, photocopier 复印机 影印机, scanner 扫描仪, shredder 碎纸机, projector 投影仪 投影机, router 路由器,
  server rack 机柜 服务器, telephone 电话 电话机 座机, mobile phone 手机, remote control 遥控器, camera 相机 照相机 摄像机 摄像头,
  tripod 三脚架, loudspeaker 音箱 音响 喇叭 扬声器, headphones 耳机, microphone 麦克风 话筒, game controller 手柄,
  cable 线 电线 电缆 线缆 数据线 电源线 充电线, charger 充电器, power bank 充电宝, power strip 插线板 排插, plug 插头,
  battery 电池, circuit board 电路板, machine 机器`;

const OFFICE = `
  whiteboard 白板, blackboard 黑板, notice board 公告栏 布告栏, board 板 板子, book 书 书本 书籍 课本, notebook 笔记本 本子 记事本,
  magazine 杂志, newspaper 报纸, sheet of paper 纸 纸张, document 文件, folder 文件夹 资料夹, envelope 信封, card 卡片 卡,
  sticky note 便签 便利贴, pen 笔 钢笔 圆珠笔 签字笔 原子笔, pencil 铅笔, marker pen 记号笔 马克笔 白板笔 麦克笔, pen holder 笔筒,
  eraser 橡皮 橡皮擦 板擦, ruler 尺子 直尺, scissors 剪刀 剪子, stapler 订书机 钉书机, tape 胶带 胶布, glue 胶水, clip 夹子,
  paper clip 回形针, calculator 计算器, key 钥匙, wallet 钱包, coin 硬币, watch 手表, globe 地球仪, trophy 奖杯`;

const STORAGE_AND_TOOLS = `
  box 箱子 盒子 箱 盒 方盒 包装盒, cardboard box 纸箱 纸箱子 纸盒 纸盒子 纸板箱, storage box 收纳箱 收纳盒 储物箱 储物盒 整理箱,
  toolbox 工具箱, first aid kit 急救箱 医药箱, crate 板条箱 货箱, tote 周转箱 料箱, container 容器, parcel 包裹 快递,
  basket 篮子 筐 篮 筐子, laundry basket 洗衣篮 脏衣篮, bucket 桶 水桶 桶子, barrel 油桶 圆桶, basin 盆 盆子 脸盆,
  trash can 垃圾桶 垃圾箱 废纸篓 纸篓 垃圾筒, recycling bin 回收箱 回收桶 可回收垃圾桶 回收垃圾桶, trash 垃圾, bag 包 袋子 袋 包包,
  backpack 背包 书包 双肩包, handbag 手提包 手袋, briefcase 公文包, suitcase 行李箱 旅行箱 行李 手提箱, sack 麻袋,
  pallet 栈板 货盘 卡板 木托盘, cart 推车 手推车 小推车 小车, shopping cart 购物车, stroller 婴儿车, forklift 叉车 堆高机,
  pallet jack 地牛 托盘车, conveyor belt 传送带 输送带, car 车 汽车 轿车 车子, truck 卡车 货车, van 面包车, train 火车,
  aeroplane 飞机, boat 船, bicycle 自行车 单车 脚踏车, motorcycle 摩托车, scooter 滑板车 电动车, skateboard 滑板, wheel 轮子 车轮,
  tyre 轮胎, traffic cone 交通锥 路锥 锥桶 锥形桶 雪糕筒 三角锥, barrier 路障, fire extinguisher 灭火器, fire hydrant 消防栓 消火栓,
  ladder 梯子, broom 扫帚 扫把, mop 拖把, dustpan 簸箕, brush 刷子 刷, umbrella 伞 雨伞, walking stick 拐杖,
  tool 工具, hammer 锤子 榔头 铁锤, screwdriver 螺丝刀 起子 改锥 螺丝起子, wrench 扳手, pliers 钳子 老虎钳, power drill 电钻 钻 手电钻,
  saw 锯子 锯, axe 斧头, shovel 铲子 铁锹, clamp 夹具 夹钳, tape measure 卷尺, torch 手电筒 手电, screw 螺丝 螺钉, bolt 螺栓,
  nut 螺母 螺帽, nail 钉子, gear 齿轮, spring 弹簧, motor 电机 马达, rope 绳子, chain 链条, hook 挂钩 钩子, stick 棍子 木棍,
  pole 杆子, plank 木板, brick 砖 砖头 砖块, stone 石头, multimeter 万用表, scale 秤 体重秤`;

const TABLEWARE = `
  cup 杯子 杯 水杯, mug 马克杯, teacup 茶杯, drinking glass 玻璃杯, wine glass 酒杯 高脚杯 红酒杯 葡萄酒杯, thermos 保温杯 保温瓶,
  bottle 瓶子 瓶, water bottle 水瓶 矿泉水 矿泉水瓶, wine bottle 酒瓶 红酒 葡萄酒, beer bottle 啤酒 啤酒瓶,
  spray bottle 喷雾瓶 喷壶 喷瓶 喷雾器, can 罐 易拉罐 罐头 铁罐, jar 罐子 玻璃罐, pitcher 水罐 壶 凉水壶, teapot 茶壶,
  bowl 碗, plate 盘子 盘 碟子 碟, tray 托盘, pot 锅 汤锅 锅子, pan 平底锅 煎锅, wok 炒锅, lid 盖子 锅盖, bottle cap 瓶盖,
  spoon 勺子 勺 汤匙 调羹, ladle 汤勺, fork 叉子 叉, knife 刀 刀子 菜刀 小刀 餐刀, chopsticks 筷子, spatula 锅铲,
  whisk 打蛋器 搅拌器, tongs 食品夹, rolling pin 擀面杖, chopping board 砧板 菜板 案板, straw 吸管, lunch box 饭盒 便当盒,
  coaster 杯垫, napkin 餐巾 餐巾纸, tissue 纸巾 面纸, tissue box 纸巾盒 抽纸, toilet paper 卫生纸 卷纸, towel 毛巾 浴巾,
  cloth 抹布, tablecloth 桌布, sponge 海绵, soap 肥皂 香皂, hand soap 洗手液, detergent 洗洁精 洗衣液 清洁剂, bleach 漂白剂 漂白水 漂白液,
  shampoo 洗发水, toothbrush 牙刷, toothpaste 牙膏, comb 梳子, medicine 药 药品, lighter 打火机, ashtray 烟灰缸`;

const FOOD = `
  fruit 水果, apple 苹果, banana 香蕉, orange 橙子 橘子 桔子 柳橙, lemon 柠檬, pear 梨 梨子, peach 桃 桃子, plum 李子,
  strawberry 草莓, blueberry 蓝莓, cherry 樱桃, grapes 葡萄, watermelon 西瓜, pineapple 菠萝 凤梨, mango 芒果, kiwi 猕猴桃 奇异果,
  avocado 牛油果 酪梨, vegetable 蔬菜, tomato 番茄 西红柿, potato 土豆 马铃薯, carrot 胡萝卜 红萝卜, cucumber 黄瓜, onion 洋葱,
  garlic 大蒜, pepper 辣椒 青椒, corn 玉米, eggplant 茄子, pumpkin 南瓜, cabbage 白菜 卷心菜, lettuce 生菜, broccoli 西兰花,
  mushroom 蘑菇, food 食物 食品, snack 零食, bread 面包, cake 蛋糕, cracker 饼干, cookie 曲奇, donut 甜甜圈, sandwich 三明治,
  hamburger 汉堡 汉堡包, pizza 披萨 比萨, steamed bun 包子 馒头, instant noodles 方便面 泡面, rice 米饭, egg 鸡蛋 蛋,
  cheese 奶酪 芝士 起司, butter 黄油, meat 肉, sausage 香肠, spam 午餐肉, tuna 金枪鱼, chocolate 巧克力, candy 糖果,
  potato chips 薯片, cereal 麦片, granola 燕麦 格兰诺拉 燕麦棒, jello 果冻, pudding 布丁, sugar 糖, salt 盐, soup 汤, oil 油, vinegar 醋,
  soy sauce 酱油, ketchup 番茄酱, mustard 芥末 芥末酱, jam 果酱, honey 蜂蜜, peanut butter 花生酱, drink 饮料, water 水,
  milk 牛奶, milk carton 牛奶盒, yogurt 酸奶, juice 果汁, orange juice 橙汁, coffee 咖啡, tea 茶, cola 可乐, soda 汽水`;

const TOYS_AND_SHAPES = `
  toy 玩具, doll 娃娃 洋娃娃 玩偶, stuffed toy 毛绒玩具 公仔, teddy bear 泰迪熊 玩具熊, rubber duck 橡皮鸭 小黄鸭, ball 球 皮球 圆球,
  football 足球, basketball 篮球, tennis ball 网球, baseball 棒球, volleyball 排球, ping-pong ball 乒乓球, golf ball 高尔夫球,
  racket 球拍, balloon 气球, dumbbell 哑铃, yoga mat 瑜伽垫, puzzle cube 魔方, dice 骰子, lego brick 乐高,
  block 积木 方块 积木块 块, wooden block 木块, cube 立方体 正方体, cuboid 长方体, cylinder 圆柱 圆柱体 圆筒, cone 圆锥 圆锥体 锥体,
  sphere 球体, ring 圆环, object 东西 物体 物品`;

const WORN = `
  clothes 衣服 衣 衣物, shirt 衬衫 衬衣 上衣 恤衫, t-shirt t恤 t恤衫 短袖, jacket 夹克 外套, coat 大衣 风衣, down jacket 羽绒服,
  sweater 毛衣, hoodie 卫衣 连帽衫 帽衫, vest 背心 马甲, safety vest 反光背心 反光衣, suit 西装 西服, uniform 制服 工作服,
  lab coat 白大褂, apron 围裙, dress 连衣裙 洋装, skirt 裙子 裙, trousers 裤子 长裤 裤, jeans 牛仔裤, shorts 短裤,
  shoe 鞋 鞋子 运动鞋 皮鞋, boot 靴子, slipper 拖鞋, sock 袜子, hat 帽子 帽, cap 鸭舌帽 棒球帽, helmet 头盔 安全帽, glasses 眼镜,
  sunglasses 墨镜 太阳镜, mask 口罩, scarf 围巾, tie 领带, glove 手套`;

/** Each may also end in 色. */
const COLORS = `
  red 红, orange 橙 橘 橘黄 桔, yellow 黄, green 绿, cyan 青, blue 蓝, purple 紫, pink 粉 粉红, brown 棕 褐, black 黑, white 白,
  grey 灰, silver 银, gold 金`;

const QUALITIES = `
  beige 米色 米黄色 米白色 卡其色, brown 咖啡色, dark 深色 深 暗, light 浅色 浅 淡, colourful 彩色, transparent 透明, striped 条纹,
  checked 格子, wooden 木 木头 木制 木质 实木, metal 金属 铁 铁制 铁质, steel 钢 不锈钢, aluminium 铝, plastic 塑料 塑胶,
  glass 玻璃, ceramic 陶瓷 瓷, rubber 橡胶, leather 皮 皮革 真皮 皮质, fabric 布 布艺, foam 泡沫, bamboo 竹, marble 大理石, paper 纸 纸质,
  big 大, small 小, tall 高, low 矮, long 长, short 短, round 圆 圆形, square 方 方形 正方形, rectangular 长方形,
  empty 空, open 打开 开着 敞开, closed 关着 关闭, dirty 脏, old 旧, office 办公, standing 站着 站立, sitting 坐着`;

const colors = entriesOf(COLORS);

export const CLOTHES = new Map(entriesOf(WORN));

export const NOUNS = new Map([
  ...[PEOPLE_AND_ANIMALS, BUILDING, FURNITURE, APPLIANCES, OFFICE].flatMap(entriesOf),
  ...[STORAGE_AND_TOOLS, TABLEWARE, FOOD, TOYS_AND_SHAPES].flatMap(entriesOf),
  ...CLOTHES,
]);

export const ADJECTIVES = new Map([
  ...colors,
  ...colors.map(([word, english]): [string, string] => [`${word}色`, english]),
  ...entriesOf(QUALITIES),
]);

export const MEASURE_WORDS =
  '个 只 把 张 台 件 本 瓶 杯 盒 罐 扇 辆 位 名 条 块 支 根 盏 盆 棵 双 副 部 颗 面 幅 架 顶 袋 箱 桶 堆 排 串 朵 套 座 道 间 卷 包 片 枚';
